"""Validate a user's edits against a model, and save them."""

from collections.abc import Callable, Collection, Sequence
from typing import Literal

from msgspec.structs import replace

from plainact.errors import PlainactError
from plainact.induction.step_actions import StepActionTagger
from plainact.ontology.acts import Action
from plainact.pipeline.components import ModelComponents
from plainact.pipeline.override_store import OverrideStore
from plainact.pipeline.overrides import ActionOverrides, ActionPattern, check_action_word
from plainact.preprocessing.annotations import EMPTY_UTTERANCE

MAX_EXAMPLE_COUNT, MAX_EXAMPLE_CHARACTERS = 100, 2000

Edit = Callable[[ActionOverrides], ActionOverrides]


class ModelEditor:
    """Edits the overrides in `store` of the model `components`. Every edit is atomic."""

    def __init__(self, components: ModelComponents, store: OverrideStore) -> None:
        self._components, self._store = components, store
        self._actions = components.config.response_model.actions

    def get_displayed_words(self) -> Action:
        """Return every action word, sorted and as displayed."""
        overrides = self._store.load_overrides()
        return overrides.rename_action(tuple(sorted(self._get_learned_words(overrides))))

    def get_displayed_topics(self) -> list[str]:
        """Return every topic and subtopic, sorted and as displayed."""
        overrides = self._store.load_overrides()
        return sorted(set(overrides.rename_topics(*self._get_learned_topics(overrides))))

    def find_unused_names(self) -> list[str]:
        """Return the words and topics that an edit names and the model lacks."""
        overrides = self._store.load_overrides()
        patterns = (*overrides.forbidden, *overrides.confirmed)
        rule_words = {word for pattern in patterns for word in pattern.words}
        return sorted(
            rule_words.difference(self.get_displayed_words())
            | (overrides.names.keys() - self._get_learned_words(overrides))
            | (overrides.topic_names.keys() - self._get_learned_topics(overrides))
        )

    def merge_names(
        self, names: Sequence[str], new_name: str, *, is_topic: bool, is_rename: bool = False
    ) -> None:
        """Display `names` as `new_name`, which must be unused if `is_rename`.

        They are topics if `is_topic`, or if the first is a topic and no action word.
        """
        names = names.split() if isinstance(names, str) else names

        def merge(overrides: ActionOverrides) -> ActionOverrides:
            words, topics = self.get_displayed_words(), self.get_displayed_topics()
            are_topics = is_topic or any(name in topics and name not in words for name in names[:1])
            if (
                is_rename
                and new_name not in names
                and new_name in (topics if are_topics else words)
            ):
                kind = "a topic" if are_topics else "an action word"
                raise PlainactError(f"{new_name!r} is already {kind}. Use `merge` to join the two.")
            if are_topics:
                _check_names(names, topics, "No topic has the name {!r}. The topics are")
                return overrides.merge_topics(names, new_name, self._get_learned_topics(overrides))
            learned_words = self._get_learned_words(overrides)
            return overrides.merge_words(self._validate_words(names), new_name, learned_words)

        self.apply_edit(merge)

    def add_rule(
        self, kind: Literal["forbidden", "confirmed"], words: Sequence[str], is_exact: bool
    ) -> None:
        """Make the actions with `words`, and no others if `is_exact`, of `kind`."""

        def append_pattern(overrides: ActionOverrides) -> ActionOverrides:
            pattern = ActionPattern(self._validate_words(words), is_exact)
            actions = [*self._actions, *((word,) for word in self._get_step_words())]
            if not any(map(pattern.matches, map(overrides.rename_action, actions))):
                raise PlainactError(f"The bot plans no such action: {' '.join(pattern.words)}")
            return replace(overrides, **{kind: [*getattr(overrides, kind), pattern]})

        self.apply_edit(append_pattern)

    def define_name(self, name: str, examples: Sequence[str], *, is_topic: bool) -> None:
        """Make `name` a topic if `is_topic`, or else an action word, with `examples` as its own."""
        examples = [examples] if isinstance(examples, str) else examples
        self._check_definition(name, examples, is_topic)
        annotate_text = self._components.preprocessor.annotate_text
        user = None if is_topic else EMPTY_UTTERANCE  # an action's examples are the agent's
        redacted_examples = [
            annotate_text(text.strip(), user=user).delexicalized_text for text in examples
        ]
        kind = "defined_topics" if is_topic else "defined_actions"
        self.apply_edit(
            lambda overrides: replace(
                overrides, **{kind: getattr(overrides, kind) | {name: redacted_examples}}
            )
        )

    def apply_edit(self, edit: Edit) -> None:
        """Save the result of `edit` on the current overrides, unless it forbids every action."""

        def compute_overrides() -> ActionOverrides:
            overrides = edit(self._store.load_overrides())
            if overrides.forbidden and not any(
                map(overrides.is_allowed, filter(None, self._actions))
            ):
                raise PlainactError("That edit would leave the bot no action, so it was not made.")
            return overrides

        self._store.update_overrides(compute_overrides)

    def _check_definition(self, name: str, examples: Sequence[str], is_topic: bool) -> None:
        components = self._components
        if is_topic and components.topic_model is None:
            raise PlainactError("This model has no topics. Train a new one with --from.")
        if not is_topic and not isinstance(components.tagger, StepActionTagger):
            raise PlainactError(
                "Actions can be defined only in a model of --method steps. "
                "Train a new one with that method and --from."
            )
        if not is_topic:
            check_action_word(name)
        elif not name.strip():
            raise PlainactError(f"{name!r} cannot be a topic's name.")
        if not 1 <= len(examples) <= MAX_EXAMPLE_COUNT:
            raise PlainactError(
                f"{name!r} has {len(examples)} examples, and needs 1 to {MAX_EXAMPLE_COUNT}."
            )
        for example in examples:
            if not any(map(str.isalpha, example)) or len(example) > MAX_EXAMPLE_CHARACTERS:
                raise PlainactError(
                    f"The example {example[:40]!r} must be a sentence of at most "
                    f"{MAX_EXAMPLE_CHARACTERS} characters."
                )

    def _get_learned_words(self, overrides: ActionOverrides) -> set[str]:
        action_words = self._components.config.response_model.action_words
        return {*action_words, *overrides.defined_actions, *self._get_step_words()}

    def _get_step_words(self) -> Collection[str]:
        """Return the steps of labels and of the reply inventory. The planner lacks rare ones."""
        tagger = self._components.tagger
        return tagger.steps.words if isinstance(tagger, StepActionTagger) else ()

    def _get_learned_topics(self, overrides: ActionOverrides) -> set[str]:
        config = self._components.config.topics
        subtopics = config.subtopics if config else ()
        names = (name for subtopic in subtopics for name in (subtopic.topic, subtopic.name))
        return {*names, *overrides.defined_topics}

    def _validate_words(self, words: Sequence[str]) -> Action:
        words = words.split() if isinstance(words, str) else words
        _check_names(
            words, self.get_displayed_words(), "No action has the word {!r}. The words are"
        )
        return tuple(sorted(set(words)))


def _check_names(names: Sequence[str], known_names: Collection[str], message: str) -> None:
    for name in names or [""]:
        if name not in known_names:
            raise PlainactError(f"{message.format(name)}: {' '.join(known_names)}")
