"""What the methods with latent actions share: REINFORCE on the latent (Zhao et al. 2019)."""

import copy
from collections.abc import Sequence
from itertools import accumulate, batched, pairwise
from typing import cast

import numpy as np
import torch
from torch.distributions import kl_divergence

from plainact.evaluation.response_normalization import ResponseNormalizer
from plainact.methods.base import Episode, Method, TrainingContext
from plainact.nlg.latent_model import LatentActionModel
from plainact.nlg.realizer import MAX_RESPONSE_TOKENS
from plainact.nlg.response_model import ResponseModel
from plainact.nn.device import disable_mixed_precision, get_device
from plainact.ontology.acts import find_placeholders
from plainact.policy.reinforce import Rollouts, compute_advantages, run_reinforce
from plainact.policy.rewards import RewardFunction

DISCOUNT = 0.99
LATENT_ROLLOUT_COUNT = 4


class LatentActionMethod(Method):
    """A method whose response model is a LatentActionModel."""

    reinforcement_keys = ("latent", "drift")

    def fine_tune_policy(
        self, context: TrainingContext, model: ResponseModel, episodes: Sequence[Episode]
    ) -> None:
        """Fine-tune the latent policy of `model` on `episodes`, if `context` has a task.

        Responses must be decoded to be rewarded. The reward is success alone, standardized.
        """
        if not context.has_task:
            return
        latent_model, config = cast(LatentActionModel, model), context.config.reinforcement
        reference_policy = copy.deepcopy(latent_model.latent)
        normalizer = ResponseNormalizer(context.database.schema)
        classes_by_token = {
            token: normalizer(token).slot_classes
            for token in find_placeholders(model.config.response_tokens)
        }

        def sample_rollouts(indices: list[int]) -> Rollouts:
            batch = [episodes[index] for index in indices]
            contexts = [example.context for episode in batch for example in episode.examples]
            with disable_mixed_precision(get_device(model)):
                with torch.no_grad():
                    encoded_contexts = model.encode(contexts)
                    reference = reference_policy(query := encoded_contexts.pool())
                distribution = latent_model.latent(query)
                latents = distribution.sample((LATENT_ROLLOUT_COUNT,))
                with torch.no_grad():
                    conditioning = latent_model.condition_on_latents(
                        encoded_contexts.repeat_batch(LATENT_ROLLOUT_COUNT), latents.flatten(0, 1)
                    )
                uniforms = np.zeros((len(conditioning.vector), 1, MAX_RESPONSE_TOKENS))
                responses = model.realizer.sample_responses(conditioning, uniforms, min_p=1)
            slot_classes = (
                [name for token in response for name in classes_by_token.get(token, ())]
                for response in responses
            )
            rollouts = [*batched(slot_classes, len(contexts), strict=True)]
            bounds = pairwise(accumulate((len(episode.examples) for episode in batch), initial=0))
            advantages = np.hstack(
                [
                    compute_advantages(
                        RewardFunction(episode.dialogue, context.database),
                        [rollout[start:end] for rollout in rollouts],
                        DISCOUNT,
                    )
                    for episode, (start, end) in zip(batch, bounds, strict=True)
                ]
            )
            return Rollouts(
                distribution.log_prob(latents).sum(2),
                advantages / (advantages.std() + 1e-6) / advantages.size,
                config.kl_weight * kl_divergence(distribution, reference).sum(1).mean(),
            )

        policy, lengths = latent_model.latent.policy, [0] * len(episodes)
        run_reinforce(policy, sample_rollouts, lengths, config.latent_optimization, context.trainer)
