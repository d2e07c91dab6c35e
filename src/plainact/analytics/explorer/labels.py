"""Index the steps and topics of labeled conversations, under the names that edits give them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from plainact.analytics.explorer.page_data import Event, Step, Topic, Variant, Workflow
from plainact.analytics.traces import Trace, build_traces, split_action
from plainact.analytics.workflows import build_workflow
from plainact.ontology.acts import DialogueAct
from plainact.pipeline.labeling import LabeledDialogue, LabeledTurn
from plainact.pipeline.overrides import ActionOverrides

NO_TOPIC = "(no topic)"

TopicPath = tuple[str, ...]  # a topic, or a topic and its subtopic


class LearnedLabels(NamedTuple):
    """A conversation's `turns` under their learned names, and the topic path of each."""

    turns: list[LabeledTurn]
    topic_paths: list[TopicPath]


def extract_labels(dialogue: LabeledDialogue, use_domains: bool) -> LearnedLabels:
    """Return the labels of `dialogue`. If it has no topic and `use_domains`, its domains serve."""
    turns = dialogue.turns
    if turns[0].topic or not use_domains:
        path = tuple(filter(None, [turns[0].topic or NO_TOPIC, turns[0].subtopic]))
        return LearnedLabels(turns, [path] * len(turns))
    domains = [turn.gold_state.domain for turn in dialogue.annotated.turns]
    domains += domains[-1:] * (len(turns) - len(domains))  # for calls that end the conversation
    first_domain = next(filter(None, domains), NO_TOPIC)
    return LearnedLabels(turns, [(domain or first_domain,) for domain in domains])


class LabelIndex:
    """Numbers the steps and topics of `all_labels`, as `overrides` displays them.

    Attributes:
        turn_events: For each conversation, the events of each turn.
        topic_indices: For each conversation, its topics and subtopics.
        turn_topics: For each conversation, the topic of each turn.
    """

    def __init__(self, all_labels: Sequence[LearnedLabels], overrides: ActionOverrides) -> None:
        self._overrides = overrides
        self._step_indices: dict[str, int] = {}
        self._topic_indices: dict[TopicPath, int] = {}
        self._tool_names: set[str] = set()
        self._topic_traces: dict[int, list[Trace]] = defaultdict(list)
        self._traces: list[Trace] = []
        self._conversation_indices: dict[str, int] = {}
        self.turn_events: list[list[list[Event]]] = []
        self.topic_indices: list[list[int]] = []
        self.turn_topics: list[list[int]] = []
        for labels in all_labels:
            self._add_conversation(labels)

    def list_steps(self) -> list[Step]:
        """Return the steps in the order of their indices."""
        overrides = self._overrides
        forbidden_words = [rule.words[0] for rule in overrides.forbidden if len(rule.words) == 1]
        defined_words = overrides.rename_action(tuple(overrides.defined_actions))
        return [
            Step(
                name,
                _list_learned_names(name, overrides.names),
                "tool" if name in self._tool_names else DialogueAct.parse(name).kind.value,
                name in forbidden_words,
            )
            for name in dict.fromkeys([*self._step_indices, *forbidden_words, *defined_words])
        ]

    def list_topics(self) -> list[Topic]:
        """Return the topics and subtopics in the order of their indices."""
        return [
            Topic(
                path[-1],
                _list_learned_names(path[-1], self._overrides.topic_names),
                self._topic_indices.get(path[:-1]),
                self.build_workflow(self._topic_traces[index]),
            )
            for path, index in self._topic_indices.items()
        ]

    def build_workflow(self, traces: Sequence[Trace] | None = None) -> Workflow:
        """Return the workflow of `traces`, by default of all conversations."""
        workflow = build_workflow("", traces or self._traces)
        variants = [
            Variant(
                self._index_steps(variant.steps),
                [*map(self._conversation_indices.__getitem__, variant.conversation_ids)],
            )
            for variant in workflow.variants
        ]
        return Workflow(self._index_steps(share.step for share in workflow.usual_steps), variants)

    def _add_conversation(self, labels: LearnedLabels) -> None:
        turns = labels.turns
        if self._overrides.names or self._overrides.forbidden:
            turns = [*map(self._rename_turn, turns)]
        (trace,) = build_traces(turns)
        self._conversation_indices[trace.id] = len(self._traces)
        self._traces.append(trace)
        self.turn_events.append([*map(self._encode_turn, turns)])

        indices_by_path = {
            path: self._index_topics(path) for path in dict.fromkeys(labels.topic_paths)
        }
        turn_indices = [indices_by_path[path] for path in labels.topic_paths]
        topic_indices = [*dict.fromkeys(index for indices in turn_indices for index in indices)]
        self.topic_indices.append(topic_indices)
        self.turn_topics.append([indices[0] for indices in turn_indices])
        for index in topic_indices:
            events = [event for event in trace.events if index in turn_indices[event.turn.turn]]
            self._topic_traces[index].append(Trace(turns, events))

    def _rename_turn(self, turn: LabeledTurn) -> LabeledTurn:
        _, words, _ = split_action(turn)
        return replace(turn, action=self._overrides.format_label(tuple(words)))

    def _encode_turn(self, turn: LabeledTurn) -> list[Event]:
        earlier_tools, words, later_tools = split_action(turn)
        self._tool_names.update(earlier_tools, later_tools)
        replies = [self._index_steps(words)] if turn.text or words else []
        return [*self._index_steps(earlier_tools), *replies, *self._index_steps(later_tools)]

    def _index_steps(self, names: Iterable[str]) -> list[int]:
        indices = self._step_indices
        return [indices.setdefault(name, len(indices)) for name in names]

    def _index_topics(self, learned_path: TopicPath) -> list[int]:
        """Return the index of the topic of `learned_path`, and then that of any subtopic."""
        path, indices = self._overrides.rename_topics(*learned_path), self._topic_indices
        return [
            indices.setdefault(path[:length], len(indices)) for length in range(1, len(path) + 1)
        ]


def _list_learned_names(name: str, display_names: Mapping[str, str]) -> list[str]:
    """Return the learned names that `display_names` shows as `name`."""
    learned_names = sorted(key for key, value in display_names.items() if value == name)
    return learned_names if name in display_names and learned_names else [*learned_names, name]
