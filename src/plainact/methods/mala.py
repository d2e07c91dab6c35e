"""MALA (Huang et al. 2020, arXiv 1912.08442): latent actions that follow a turn's effect.

An autoencoder of the turn has two more losses. Pointwise, the action predicts the state's change
and the change predicts the action. Pairwise, two turns are close when swapping them moves the
tracker little. docs/study.md says where this may differ from the original.
"""

from collections.abc import Sequence
from typing import Annotated

import torch
from msgspec import Meta, Struct, field
from msgspec.structs import replace
from torch import Tensor, nn
from torch.nn import functional as F

from plainact.constraints import LayerSize, NonNegativeFloat
from plainact.dst.slot_tracker import SlotTracker
from plainact.induction.action_tagger import ResponseEncoder, select_response_tokens
from plainact.induction.state_transitions import (
    StateTransition,
    build_transitions,
    measure_tracker_shift,
    replace_agent_segment,
)
from plainact.methods.base import ConfigSection, TrainingContext
from plainact.methods.latent_actions import LatentActionMethod
from plainact.nlg.latent_model import LatentActionModel
from plainact.nlg.response_config import ActionEncoderConfig, LatentConfig, ResponseModelConfig
from plainact.nlg.response_model import (
    PLANNING_LOSS_WEIGHT,
    QUERY_DROPOUT,
    EncodedContexts,
    ResponseExample,
    ResponseModel,
)
from plainact.nn.batching import map_batches
from plainact.nn.decoding import DecoderConditioning
from plainact.nn.text_encoder import BuiltinEncoder
from plainact.nn.trainer import OptimizationConfig
from plainact.nn.transformer import TransformerConfig
from plainact.ontology.acts import Action
from plainact.ontology.state import State, diff_states
from plainact.preprocessing.tokenizer import Tokens
from plainact.preprocessing.vocabulary import Vocabulary

COMMITMENT_WEIGHT = 0.25  # as in VQ-VAE (van den Oord et al. 2017)
LATENT_NOISE = 0.3  # on a continuous action, so that those near it mean the same
HEAD_WIDTH = 256


class MalaConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """The `mala` settings.

    Attributes:
        optimization: The autoencoder's steps and rates.
        dimension_count: The size of an action's vector.
        code_count: The number of discrete actions.
        pointwise_weight: The weight of the pointwise loss.
        pairwise_weight: The weight of the pairwise loss.
    """

    optimization: OptimizationConfig = field(default=OptimizationConfig(900, 12), name="budget")
    dimension_count: LayerSize = field(default=16, name="size")
    code_count: Annotated[int, Meta(gt=1, le=4096)] = field(default=128, name="codes")
    pointwise_weight: NonNegativeFloat = field(default=1.0, name="pointwise")
    pairwise_weight: NonNegativeFloat = field(default=1.0, name="pairwise")


class LatentActionEncoder(ResponseEncoder):
    """The encoder of `config`. Vectors and codes lie on a sphere, where few codes go unused."""

    def __init__(self, config: ActionEncoderConfig) -> None:
        super().__init__(BuiltinEncoder(config.tokens, TransformerConfig(layer_count=1)))
        self.config = config
        self.bottleneck = nn.Linear(self.encoder.width, config.dimension_count)
        self.codebook = nn.Parameter(torch.randn(config.code_count, config.dimension_count))

    def forward(self, responses: Sequence[Tokens]) -> Tensor:
        """Return the vector of each of `responses`, (batch, dimensions)."""
        return _project_to_sphere(self.bottleneck(self.encode_pooled(responses)))

    def quantize_vectors(self, vectors: Tensor) -> Tensor:
        """Return the nearest code of each of `vectors`, one-hot: (batch, codes)."""
        similarities = vectors @ _project_to_sphere(self.codebook).T
        return F.one_hot(similarities.argmax(1), self.config.code_count).float()


class MalaModel(LatentActionModel):
    """A model of `config` whose frozen encoder gives each logged response its action."""

    def __init__(self, config: ResponseModelConfig) -> None:
        super().__init__(config)
        if config.latent is None or config.latent.action_encoder is None:
            raise ValueError("`config.latent.action_encoder` is None, and MALA needs it")
        self.action_encoder = LatentActionEncoder(config.latent.action_encoder)

    def condition_on_latents(
        self, encoded_contexts: EncodedContexts, latents: Tensor
    ) -> DecoderConditioning:
        """Return the realizer's input for each of `encoded_contexts` and its row of `latents`."""
        return DecoderConditioning(
            self.project_source(encoded_contexts), self.latent.embed_actions(latents)[:, 0]
        )

    def infer_actions(self, examples: Sequence[ResponseExample]) -> list[Action]:
        """Return the codes of the response of each of `examples`."""
        return map_batches(
            lambda batch: self.latent.format_actions(self._encode_responses(batch)),
            [example.response for example in examples],
            len,
        )

    def compute_loss(
        self,
        encoded_contexts: EncodedContexts,
        examples: Sequence[ResponseExample],
        word_dropout: float,
    ) -> Tensor:
        """Eq. 1 and 2 for `examples`, whose contexts are `encoded_contexts`, at `word_dropout`."""
        responses = [example.response for example in examples]
        latents = self._encode_responses(responses)
        if not self.action_encoder.config.code_count:
            latents = latents + LATENT_NOISE * torch.randn_like(latents)
        distribution = self.latent(F.dropout(encoded_contexts.pool(), QUERY_DROPOUT))
        conditioning = self.condition_on_latents(encoded_contexts, latents)
        response_loss = self.realizer.compute_loss(conditioning, responses, word_dropout)
        return response_loss - PLANNING_LOSS_WEIGHT * distribution.log_prob(latents).mean()

    @torch.no_grad()
    def _encode_responses(self, responses: Sequence[Tokens]) -> Tensor:
        vectors = self.action_encoder(responses)
        is_discrete = bool(self.action_encoder.config.code_count)
        return self.action_encoder.quantize_vectors(vectors)[:, None] if is_discrete else vectors


class _MalaAutoencoder(nn.Module):
    """The action encoder, and the heads that only its training needs."""

    def __init__(self, config: ActionEncoderConfig, slots: Sequence[tuple[str, str]]) -> None:
        super().__init__()
        self.action_encoder, self._slots = LatentActionEncoder(config), slots
        dimension_count, vocabulary_size = config.dimension_count, len(Vocabulary(config.tokens))
        self.reconstruction_head = _create_mlp(dimension_count, vocabulary_size)
        self.forward_head = _create_mlp(dimension_count + len(slots), len(slots))
        self.inverse_head = _create_mlp(2 * len(slots), dimension_count)

    def apply_bottleneck(self, vectors: Tensor) -> tuple[Tensor, Tensor | float]:
        """Return the actions of `vectors`, and the quantization loss."""
        encoder = self.action_encoder
        if not encoder.config.code_count:
            return vectors + LATENT_NOISE * torch.randn_like(vectors), 0
        codes = (encoder.quantize_vectors(vectors) @ _project_to_sphere(encoder.codebook)).float()
        commitment_loss = COMMITMENT_WEIGHT * F.mse_loss(vectors, codes.detach())
        loss = F.mse_loss(codes, vectors.detach()) + commitment_loss
        return vectors + (codes - vectors).detach(), loss

    def compute_reconstruction_loss(self, actions: Tensor, responses: Sequence[Tokens]) -> Tensor:
        """Reconstruct a bag of words, which is learned far sooner than their sequence."""
        tokens = self.action_encoder.encoder.pack_texts(responses)
        log_probs = self.reconstruction_head(actions).float().log_softmax(1)
        return -log_probs[tokens.sequence_indices, tokens.ids].sum() / len(responses)

    def compute_pointwise_loss(
        self, actions: Tensor, transitions: Sequence[StateTransition]
    ) -> Tensor:
        """Predict the changed slots from `actions`, and the action from the changed slots."""

        def encode_slots(states: Sequence[State]) -> Tensor:
            slots = self._slots
            flags = [[slot in state.get(domain, ()) for domain, slot in slots] for state in states]
            return torch.tensor(flags, dtype=torch.float, device=actions.device)

        filled_slots = encode_slots([transition.previous_state for transition in transitions])
        changed_slots = encode_slots(
            [
                diff_states(previous_state, next_state)
                for _, _, previous_state, next_state in transitions
            ]
        )
        change_logits = self.forward_head(torch.cat([actions, filled_slots], 1)).float()
        forward_loss = F.binary_cross_entropy_with_logits(
            change_logits, changed_slots, reduction="sum"
        )
        inferred_vectors = _project_to_sphere(
            self.inverse_head(torch.cat([filled_slots, changed_slots], 1))
        )
        targets = torch.arange(len(actions), device=actions.device)  # contrastive, in the batch
        inverse_loss = F.cross_entropy(
            inferred_vectors @ actions.T / actions.shape[1] ** 0.5, targets
        )
        return forward_loss / len(actions) + inverse_loss


class MalaMethod(LatentActionMethod):
    """MALA, with a codebook if `is_discrete`."""

    config_section: ConfigSection[MalaConfig] = ConfigSection("mala", MalaConfig())
    needs_states = uses_tracker_supervision = True

    def __init__(self, is_discrete: bool) -> None:
        self._is_discrete = is_discrete

    def create_response_model(self, config: ResponseModelConfig) -> ResponseModel:
        """Return an untrained MalaModel of `config`."""
        return MalaModel(config)

    def initialize_response_model(
        self, context: TrainingContext, config: ResponseModelConfig
    ) -> ResponseModel:
        """Train the action encoder on `context`, and return a model of `config` that has it."""
        mala_config = self.config_section.read(context.config)
        code_count = mala_config.code_count if self._is_discrete else 0
        tokens = select_response_tokens(context.dialogues)
        encoder_config = ActionEncoderConfig(tokens, mala_config.dimension_count, code_count)
        action_encoder = _train_action_encoder(context, encoder_config, mala_config)
        variable_count = 1 if self._is_discrete else mala_config.dimension_count
        latent = LatentConfig(variable_count, code_count, encoder_config)
        model = context.trainer.create_module(MalaModel, replace(config, latent=latent))
        model.action_encoder = action_encoder.requires_grad_(False)
        return model


MALA_DISCRETE, MALA_CONTINUOUS = MalaMethod(is_discrete=True), MalaMethod(is_discrete=False)


def _train_action_encoder(
    context: TrainingContext, encoder_config: ActionEncoderConfig, config: MalaConfig
) -> LatentActionEncoder:
    tracker, trainer = context.get_teacher(), context.trainer
    autoencoder = trainer.create_module(_MalaAutoencoder, encoder_config, tracker.config.slots)
    source: list[StateTransition] = []
    target: list[StateTransition] = []
    for dialogue in context.dialogues:
        is_target = context.config.target_domain in dialogue.source.goals
        (target if is_target else source).extend(build_transitions(tracker, dialogue))
    anchors = source or target

    def fit_stage(
        stage: str,
        step_fraction: float,
        paired_transitions: list[StateTransition],
        train_on_pairs: bool,
    ) -> None:
        """Pair each anchor with a random partner, which gets every loss if `train_on_pairs`."""

        def compute_loss(indices: list[int], _: float) -> Tensor:
            paired_indices = torch.randint(len(paired_transitions), (len(indices),)).tolist()
            batch = [anchors[index] for index in indices]
            batch += [paired_transitions[index] for index in paired_indices]
            vectors = autoencoder.action_encoder([transition.response for transition in batch])
            training_batch = batch if train_on_pairs else batch[: len(indices)]
            actions, loss = autoencoder.apply_bottleneck(vectors[: len(training_batch)])
            responses = [transition.response for transition in training_batch]
            return (
                loss
                + autoencoder.compute_reconstruction_loss(actions, responses)
                + config.pointwise_weight
                * autoencoder.compute_pointwise_loss(actions, training_batch)
                + config.pairwise_weight * _compute_pairwise_loss(tracker, batch, vectors)
            )

        optimization = replace(
            config.optimization,
            max_steps=round(step_fraction * config.optimization.count_steps(len(anchors))),
            max_epochs=2 * config.optimization.max_epochs,
            batch_size=max(1, config.optimization.batch_size // 2),
        )
        trainer.fit(stage, autoencoder, compute_loss, [0] * len(anchors), optimization)

    if source and target:
        # The target's turns are first only aligned with similar ones of the source, then learned.
        fit_stage("actions", 0.6, source, train_on_pairs=True)
        fit_stage("actions-aligned", 0.2, target, train_on_pairs=False)
        fit_stage("actions-specific", 0.2, target, train_on_pairs=True)
    else:
        fit_stage("actions", 1, anchors, train_on_pairs=True)
    return autoencoder.action_encoder


def _compute_pairwise_loss(
    tracker: SlotTracker, transitions: Sequence[StateTransition], vectors: Tensor
) -> Tensor:
    """Correlate each pair's distance with the effect of swapping it, whose scales differ.

    The first half of `transitions`, and of `vectors`, is paired with the second.
    """
    inputs, pair_count = [transition.tracker_input for transition in transitions], len(vectors) // 2
    swapped_transitions = [
        *map(
            replace_agent_segment, inputs, [*inputs[pair_count:], *inputs[:pair_count]], strict=True
        )
    ]
    effects = (
        measure_tracker_shift(tracker, inputs, swapped_transitions).view(2, -1).sum(0) + 1e-3
    ).log()
    distances = (vectors[:pair_count] - vectors[pair_count:]).square().sum(1)
    return 1 - F.cosine_similarity(effects - effects.mean(), distances - distances.mean(), dim=0)


def _create_mlp(input_size: int, output_size: int) -> nn.Module:
    layers = nn.Linear(input_size, HEAD_WIDTH), nn.ReLU(), nn.Linear(HEAD_WIDTH, output_size)
    return nn.Sequential(*layers)


def _project_to_sphere(vectors: Tensor) -> Tensor:
    return F.rms_norm(vectors.float(), vectors.shape[-1:])
