"""LaRL (Zhao et al. 2019): a latent action that is learned with the lite ELBO."""

from collections.abc import Sequence

from msgspec.structs import replace
from torch import Tensor
from torch.distributions import kl_divergence

from plainact.methods.base import TrainingContext
from plainact.methods.latent_actions import LatentActionMethod
from plainact.nlg.latent_model import LatentActionModel
from plainact.nlg.response_config import LatentConfig, ResponseModelConfig
from plainact.nlg.response_model import EncodedContexts, ResponseExample, ResponseModel
from plainact.nn.batching import map_batches
from plainact.nn.decoding import DecoderConditioning
from plainact.nn.packing import PackedBatch
from plainact.ontology.acts import Action
from plainact.policy.context_features import ContextFeatures


class LarlModel(LatentActionModel):
    """A model whose realizer sees only the latent action, and attends to its variables."""

    def condition_on_latents(
        self, encoded_contexts: EncodedContexts, latents: Tensor
    ) -> DecoderConditioning:
        """Return the realizer's input for `latents`. It does not depend on `encoded_contexts`."""
        vectors = self.latent.embed_actions(latents)
        batch_size, variable_count, _ = vectors.shape
        variables = PackedBatch.from_lengths([variable_count] * batch_size, vectors.device)
        source = self.realizer.transformer.project_source(vectors.flatten(0, 1), variables)
        return DecoderConditioning(source, vectors.sum(1) * variable_count**-0.5)

    def infer_actions(self, examples: Sequence[ResponseExample]) -> list[Action]:
        """Return the policy's action for each of `examples`: the lite ELBO has no posterior."""
        distributions = map_batches(
            lambda batch: self.predict_actions(self.encode(batch)),
            [example.context for example in examples],
            ContextFeatures.count_tokens,
        )
        return [distribution.best_action for distribution in distributions]

    def compute_loss(
        self,
        encoded_contexts: EncodedContexts,
        examples: Sequence[ResponseExample],
        word_dropout: float,
    ) -> Tensor:
        """Return the negative lite ELBO of `examples` from `encoded_contexts` at `word_dropout`."""
        distribution = self.latent(encoded_contexts.pool())
        responses = [example.response for example in examples]
        latents = self.latent.sample_reparameterized(distribution)
        divergence = kl_divergence(distribution, self.latent.get_prior(latents)).mean()
        conditioning = self.condition_on_latents(encoded_contexts, latents)
        response_loss = self.realizer.compute_loss(conditioning, responses, word_dropout)
        # The paper's weight is that of a mean over variables beside a mean over tokens.
        mean_length = 1 + sum(map(len, responses)) / len(responses)
        return response_loss + self.latent.kl_weight * mean_length * divergence


class LarlMethod(LatentActionMethod):
    """LaRL with the action `latent`."""

    def __init__(self, latent: LatentConfig) -> None:
        self._latent = latent

    def create_response_model(self, config: ResponseModelConfig) -> ResponseModel:
        """Return an untrained LarlModel of `config`."""
        return LarlModel(config)

    def initialize_response_model(
        self, context: TrainingContext, config: ResponseModelConfig
    ) -> ResponseModel:
        """Return a model of `config` with this method's latent, for training on `context`."""
        return context.trainer.create_module(LarlModel, replace(config, latent=self._latent))


LARL_DISCRETE = LarlMethod(LatentConfig(variable_count=10, class_count=20))
LARL_CONTINUOUS = LarlMethod(LatentConfig(variable_count=200, class_count=0))
