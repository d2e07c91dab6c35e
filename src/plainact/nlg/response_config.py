"""A response model's architecture. A default describes a saved model that lacks the field."""

from msgspec import Struct, field

from plainact.literals import PlannerKind
from plainact.nlg.mbr import DEFAULT_LENGTH_PENALTY
from plainact.nn.text_encoder import BuiltinEncoder, TextEncoder
from plainact.nn.transformer import TransformerConfig
from plainact.ontology.acts import Action
from plainact.policy.context_features import BOOKING_MADE


class ActionEncoderConfig(Struct, frozen=True):
    """An encoder of `tokens` into `dimension_count` numbers, or one of `code_count`."""

    tokens: list[str] = field(name="words")
    dimension_count: int = field(name="size")
    code_count: int = field(name="codes")  # 0 if the action is continuous


class LatentConfig(Struct, frozen=True):
    """A latent action of `variable_count` variables, and MALA's `action_encoder` of it."""

    variable_count: int = field(name="variables")
    class_count: int = field(name="classes")  # of each variable; 0 for a Gaussian
    action_encoder: ActionEncoderConfig | None = field(default=None, name="coder")


class ResponseModelConfig(Struct, frozen=True):
    """The sizes and vocabularies of a response model.

    Attributes:
        transformer: The sizes of the encoder and of the decoder.
        context_tokens: The encoder's vocabulary.
        features: The context features that it knows.
        response_tokens: The decoder's vocabulary.
        action_words: The words of all actions.
        actions: Those that it can plan, commonest first.
        planner: The kind of planner, for a model with action words.
        embedding_size: The size of a token's vector, if not the width.
        use_copy: Whether the decoder can copy from the context.
        latent: The latent action, for a model that has one.
        length_penalty: For each token, in reranking.
    """

    transformer: TransformerConfig = field(name="shape")
    context_tokens: list[str] = field(name="context_words")
    features: list[str] = field(name="facts")
    response_tokens: list[str] = field(name="reply_words")
    action_words: list[str]
    actions: list[Action]
    planner: PlannerKind = "classifier-memory"
    embedding_size: int | None = field(default=None, name="embedding")
    use_copy: bool = field(default=False, name="copies")
    latent: LatentConfig | None = None
    length_penalty: float = field(default=DEFAULT_LENGTH_PENALTY, name="word_cost")

    @property
    def uses_booking_results(self) -> bool:
        """Whether it was trained with the outcomes of bookings."""
        return BOOKING_MADE in self.features

    def create_encoder(self) -> TextEncoder:
        """Return an untrained encoder of the context."""
        return BuiltinEncoder(self.context_tokens, self.transformer, self.embedding_size)
