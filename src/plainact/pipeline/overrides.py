"""A user's edits: actions and topics renamed or defined, and rules. No weight changes."""

from collections.abc import Collection, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from plainact.assist.overrides import AssistantOverrides
from plainact.errors import PlainactError
from plainact.ontology.acts import Action, is_placeholder


class ActionPattern(Struct, frozen=True, forbid_unknown_fields=True):
    """Matches the actions that have all of `words`, or if `is_exact`, only those words."""

    words: Action
    is_exact: bool = field(default=False, name="whole")

    def matches(self, action: Collection[str]) -> bool:
        """Return whether this pattern matches `action`."""
        return set(self.words) == set(action) if self.is_exact else set(self.words) <= set(action)


class ActionOverrides(Struct, frozen=True, forbid_unknown_fields=True):
    """The content of `edits.json`. Patterns are in the words that are displayed.

    Attributes:
        names: The word to display for a learned word.
        forbidden: The actions that are never planned.
        confirmed: The actions that are taken only once the back end has performed them.
        topic_names: The name to display for a learned topic or subtopic.
        defined_actions: Redacted example sentences of the agents', by action word.
        defined_topics: Redacted example sentences of the customers', by topic.
        assistant: The edits of the tools and of the reply inventory.
    """

    names: dict[str, str] = {}
    forbidden: list[ActionPattern] = []
    confirmed: list[ActionPattern] = []
    topic_names: dict[str, str] = {}
    defined_actions: dict[str, list[str]] = {}
    defined_topics: dict[str, list[str]] = {}
    assistant: AssistantOverrides = AssistantOverrides()

    def rename_topics(self, *names: str) -> tuple[str, ...]:
        """Return the learned topics or subtopics `names` as they are displayed."""
        return tuple(self.topic_names.get(name, name) for name in names)

    def merge_topics(
        self, names: Collection[str], new_name: str, learned_names: Collection[str]
    ) -> ActionOverrides:
        """Return overrides in which `names`, as displayed for `learned_names`, are `new_name`."""
        if not new_name.strip():
            raise PlainactError(f"{new_name!r} cannot be a topic's name.")
        merged_names = {name for name in learned_names if self.topic_names.get(name, name) in names}
        return replace(
            self, topic_names=self.topic_names | dict.fromkeys(sorted(merged_names), new_name)
        )

    def rename_action(self, action: Action) -> Action:
        """Return the learned `action` in the words that are displayed."""
        if not self.names:
            return action
        return tuple(sorted({self.names.get(word, word) for word in action}))

    def format_label(self, action: Action) -> list[str]:
        """Return the learned `action` as displayed, without its forbidden words."""
        words = self.rename_action(action)
        patterns = (pattern for pattern in self.forbidden if pattern.matches(words))
        forbidden_words = {word for pattern in patterns for word in pattern.words}
        return [word for word in words if word not in forbidden_words]

    def is_allowed(self, action: Action) -> bool:
        """Return whether the bot may plan the learned `action`."""
        return not any(pattern.matches(self.rename_action(action)) for pattern in self.forbidden)

    def needs_confirmation(self, action: Action) -> bool:
        """Return whether the back end must perform the learned `action` first."""
        return any(pattern.matches(self.rename_action(action)) for pattern in self.confirmed)

    def merge_words(
        self, words: Sequence[str], new_name: str, learned_words: Collection[str]
    ) -> ActionOverrides:
        """Return overrides in which `words`, as displayed for `learned_words`, are `new_name`."""
        check_action_word(new_name)
        if placeholder := next(filter(is_placeholder, words), None):
            raise PlainactError(f"{placeholder} stands for a value, and keeps its slot's name.")

        def rename_word(word: str) -> str:
            return new_name if word in words else word

        def rename_patterns(patterns: list[ActionPattern]) -> list[ActionPattern]:
            return [
                replace(pattern, words=tuple(sorted({*map(rename_word, pattern.words)})))
                for pattern in patterns
            ]

        names = {word: rename_word(self.names.get(word, word)) for word in learned_words}
        return replace(
            self,
            names={word: name for word, name in names.items() if name != word},
            forbidden=rename_patterns(self.forbidden),
            confirmed=rename_patterns(self.confirmed),
        )


def check_action_word(word: str) -> None:
    """Raise PlainactError unless `word` can be an action word."""
    if is_placeholder(word) or word.split() != [word]:
        raise PlainactError(f"{word!r} cannot be an action word: use one word, with no brackets.")
