"""Plan, sample and rerank. Batch prediction and live chat run these same three steps."""

import math
import zlib
from collections.abc import Iterator, Sequence
from itertools import batched, chain
from typing import Annotated, NamedTuple

import numpy as np
import torch
from msgspec import Meta, Struct, field
from torch import Tensor

from plainact.constraints import Fraction
from plainact.nlg.mbr import select_mbr_candidates
from plainact.nlg.realizer import MAX_RESPONSE_TOKENS
from plainact.nlg.response_model import ActionDistribution, EncodedContexts, ResponseModel
from plainact.nn.batching import map_batches, scale_batch_size
from plainact.nn.packing import PackedBatch
from plainact.ontology.acts import Action
from plainact.policy.context_features import ContextFeatures
from plainact.policy.offers import OfferMemory
from plainact.preprocessing.tokenizer import Tokens

MAX_BATCH_SAMPLES, MAX_BATCH_TURNS = 256, 64  # more keys and values overflow a CPU's cache


class DecodingConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """The `speaking` settings: `sample_count` samples at `min_p`. With both 1 it is greedy."""

    sample_count: Annotated[int, Meta(gt=0, le=256)] = field(default=8, name="samples")
    min_p: Fraction = field(default=0.07, name="cutoff")


GREEDY_DECODING = DecodingConfig(1, 1)


class Plan(NamedTuple):
    """The policy's `distribution` for `context`, whose `hidden_states` the realizer reuses."""

    context: ContextFeatures
    hidden_states: Tensor  # (tokens, width)
    distribution: ActionDistribution


class GeneratedResponse(NamedTuple):
    """An `action`, and the delexicalized `tokens` that realize it."""

    action: Action
    tokens: Tokens


class ResponseGenerator:
    """Generates with `model`, decoding as `config` says."""

    def __init__(self, model: ResponseModel, config: DecodingConfig) -> None:
        self.model, self.config = model, config

    @property
    def batch_size(self) -> int:
        """The number of turns to decode at a time."""
        turn_count = math.ceil(MAX_BATCH_SAMPLES / self.config.sample_count)
        return scale_batch_size(min(turn_count, MAX_BATCH_TURNS), self.model)

    def plan_actions(self, contexts: Sequence[ContextFeatures]) -> list[Plan]:
        """Return a plan for each of one batch of `contexts`."""
        encoded_contexts = self.model.encode(contexts)
        # Cloned, or a live conversation would keep its whole batch in memory.
        states = map(
            Tensor.clone,
            encoded_contexts.hidden_states.split(encoded_contexts.batch.lengths.tolist()),
        )
        return [
            *map(Plan, contexts, states, self.model.predict_actions(encoded_contexts), strict=True)
        ]

    def sample_candidates(self, requests: Sequence[tuple[Plan, Action]]) -> list[list[Tokens]]:
        """Return `sample_count` wordings for each plan and action of one batch of `requests`."""
        plans, actions = zip(*requests, strict=True)
        hidden_states = torch.cat([plan.hidden_states for plan in plans])
        lengths = (len(plan.hidden_states) for plan in plans)
        batch = PackedBatch.from_lengths(lengths, hidden_states.device)
        encoded_contexts = EncodedContexts([plan.context for plan in plans], batch, hidden_states)
        return self._sample_wordings(encoded_contexts, actions)

    def rerank_candidates(self, groups: Sequence[Sequence[Tokens]]) -> list[Tokens]:
        """Return the best wording of each of `groups`."""
        return select_mbr_candidates(groups, self.model.config.length_penalty)

    @torch.inference_mode()
    def sample_best_actions(
        self, contexts: Sequence[ContextFeatures]
    ) -> tuple[list[Action], list[list[Tokens]]]:
        """Return the likeliest action for each of one batch of `contexts`, and its wordings."""
        encoded_contexts = self.model.encode(contexts)
        actions = [item.best_action for item in self.model.predict_actions(encoded_contexts)]
        return actions, self._sample_wordings(encoded_contexts, actions)

    def generate_responses(self, contexts: Sequence[ContextFeatures]) -> list[GeneratedResponse]:
        """Return the best wording of the likeliest action for each of any number of `contexts`."""

        def generate_batch(batch: list[ContextFeatures]) -> Iterator[GeneratedResponse]:
            actions, candidates = self.sample_best_actions(batch)
            return map(GeneratedResponse, actions, self.rerank_candidates(candidates), strict=True)

        return map_batches(generate_batch, contexts, ContextFeatures.count_tokens, self.batch_size)

    def generate_dialogues(
        self, dialogues: Sequence[Sequence[ContextFeatures]]
    ) -> list[GeneratedResponse]:
        """Return a response to each turn of `dialogues` in order, given its own earlier offers."""
        responses = map_batches(
            self._generate_dialogue_batch,
            dialogues,
            lambda turns: -len(turns),  # the longest first, so that the cores finish together
            self.batch_size,
            "replying",
        )
        return [*chain.from_iterable(responses)]

    def _generate_dialogue_batch(
        self, dialogues: list[Sequence[ContextFeatures]]
    ) -> list[list[GeneratedResponse]]:
        """Return the responses of each of `dialogues`, whose turns of one index are a batch."""
        offers = [OfferMemory() for _ in dialogues]
        responses: list[list[GeneratedResponse]] = [[] for _ in dialogues]
        for turn_index in range(max(map(len, dialogues))):
            contexts = {
                index: turns[turn_index]._replace(
                    own_offer=offers[index].get_status(turns[turn_index].search)
                )
                for index, turns in enumerate(dialogues)
                if turn_index < len(turns)
            }
            turn_responses = self.generate_responses([*contexts.values()])
            for (index, context), response in zip(contexts.items(), turn_responses, strict=True):
                offers[index].record_action(context.search, response.action)
                responses[index].append(response)
        return responses

    def _sample_wordings(
        self, encoded_contexts: EncodedContexts, actions: Sequence[Action]
    ) -> list[list[Tokens]]:
        sample_count, min_p = self.config.sample_count, self.config.min_p
        uniform_samples = np.zeros((len(actions), sample_count, MAX_RESPONSE_TOKENS), np.float32)
        if min_p < 1:
            for context, output in zip(encoded_contexts.contexts, uniform_samples, strict=True):
                _create_random_generator(context).random(dtype=np.float32, out=output)
        conditioning = self.model.build_conditioning(encoded_contexts, actions)
        samples = self.model.realizer.sample_responses(conditioning, uniform_samples, min_p)
        return [*map(list, batched(samples, sample_count, strict=True))]


def _create_random_generator(context: ContextFeatures) -> np.random.Generator:
    """Seeded by `context`, so that a response does not depend on the rest of its batch."""
    text = " ".join([*context.agent_tokens, *context.user_tokens])
    return np.random.default_rng(zlib.crc32(text.encode(errors="replace")))
