"""The step tagger as an ActionTagger, which reads whole turns as text and not as tokens."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from plainact.induction.action_tagger import ActionTagger, build_action
from plainact.induction.steps.tagger import StepTagger, StepTaggerConfig
from plainact.ontology.acts import Action, format_placeholder
from plainact.ontology.schema import PROPER_NAME_SLOT, Schema
from plainact.preprocessing.annotations import AnnotatedDialogue, iterate_turns
from plainact.preprocessing.tokenizer import Tokens, detokenize

Definitions = Mapping[str, Sequence[str]]  # example sentences by name
# The realizer needs these placeholders, but they do not tell a reader of a label what a turn does.
_UNLABELED_SLOTS = ("date", "day", "link", PROPER_NAME_SLOT, "secret")


class StepsConfig(Struct, frozen=True):
    """A step `tagger`, and the `definitions` that the bot was trained with."""

    tagger: StepTaggerConfig
    definitions: dict[str, list[str]] = {}


class StepActionTagger(ActionTagger):
    """Tags with the learned `steps`, and with `definitions` on top of them."""

    def __init__(self, steps: StepTagger, definitions: Definitions) -> None:
        self.steps = steps.apply_definitions(definitions)
        self.config = StepsConfig(
            steps.config, {name: [*definitions[name]] for name in definitions}
        )

    def add_definitions(self, definitions: Definitions) -> StepActionTagger:
        """Return a tagger that has `definitions` too."""
        merged_definitions = {**self.config.definitions, **definitions}
        return (
            self
            if merged_definitions == self.config.definitions
            else StepActionTagger(self.steps, merged_definitions)
        )

    def tag_responses(self, responses: Sequence[Tokens]) -> list[Action]:
        """Return the action of each of the delexicalized `responses`."""
        words = self.steps.tag_responses([*map(detokenize, responses)])
        return [*map(build_action, responses, words, strict=True)]

    def annotate_actions(self, dialogues: Sequence[AnnotatedDialogue]) -> None:
        """Set the action of each turn of `dialogues`, from its whole text."""
        turns = [*iterate_turns(dialogues)]
        all_words = self.steps.tag_responses([turn.agent.delexicalized_text for turn in turns])
        for turn, words in zip(turns, all_words, strict=True):
            turn.action = build_action(turn.agent.delexicalized_tokens, words)


def find_unlabeled_placeholders(schema: Schema) -> set[str]:
    """Return the placeholders that labels omit, unless `schema` gives their slots a meaning."""
    return {
        format_placeholder(slot) for slot in _UNLABELED_SLOTS if schema.get_slot(slot).is_generic
    }
