"""The neural steps of a reply, shared by all conversations and batched across them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

from plainact.nlg.generator import Plan
from plainact.nn.batching import DynamicBatcher
from plainact.nn.device import limit_thread_to_one_core
from plainact.ontology.acts import Action
from plainact.pipeline.components import ModelComponents
from plainact.preprocessing.tokenizer import Tokens
from plainact.runtime.shared_resource import SharedResource


class WordingRequest(NamedTuple):
    """Asks for the best wording of `action` in `plan` that `is_valid`.

    If `is_tag_checked`, the tagger must also read the wording as `action`.
    """

    plan: Plan
    action: Action
    is_valid: Callable[[Tokens], bool]
    is_tag_checked: bool


class InferenceEngine(SharedResource):
    """Wraps batch methods of `components` in callables that take one input.

    Under load each call waits about as long as a whole reply does, so `generate_wording` samples,
    reranks and tags in one. `predict_update` is None if the model has no tracker.
    """

    def __init__(self, components: ModelComponents) -> None:
        self.components = components
        tracker, generator = components.tracker, components.generator
        # The matrix products are too small to parallelize, and the server's thread needs a core.
        executor = ThreadPoolExecutor(1, initializer=limit_thread_to_one_core)
        self.predict_update = DynamicBatcher(tracker.predict_updates, executor) if tracker else None
        self.plan_action = DynamicBatcher(generator.plan_actions, executor)
        self.sample_candidates = DynamicBatcher(generator.sample_candidates, executor)
        self.generate_wording = DynamicBatcher(self._generate_wordings, executor)

    def _generate_wordings(self, requests: list[WordingRequest]) -> list[Tokens | None]:
        generator = self.components.generator
        samples = generator.sample_candidates([(item.plan, item.action) for item in requests])
        # Duplicates are kept, since reranking weighs a sample by its frequency.
        groups = [
            [*filter(cache(request.is_valid), group)]
            for request, group in zip(requests, samples, strict=True)
        ]
        wordings: dict[int, Tokens] = {}
        while pending := [
            index for index, group in enumerate(groups) if group and index not in wordings
        ]:
            best_samples = generator.rerank_candidates([groups[index] for index in pending])
            wordings.update(zip(pending, best_samples, strict=True))
            checked = [index for index in pending if requests[index].is_tag_checked]
            actions = self._tag_responses([wordings[index] for index in checked])
            for index, action in zip(checked, actions, strict=True):
                if action != requests[index].action:
                    rejected_tokens = wordings.pop(index)
                    groups[index] = [item for item in groups[index] if item != rejected_tokens]
        return [*map(wordings.get, range(len(requests)))]

    def _tag_responses(self, responses: list[Tokens]) -> list[Action]:
        tagger = self.components.tagger
        return tagger.tag_responses(responses) if tagger and responses else [()] * len(responses)
