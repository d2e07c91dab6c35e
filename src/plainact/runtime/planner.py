"""The networks' part of a conversation: its context window, ranked actions and generated text."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from plainact.dst.rule_tracker import add_mentions
from plainact.errors import PlainactError
from plainact.lang.en.agreement import correct_articles
from plainact.nlg.generator import Plan
from plainact.nlg.truecasing import apply_casing, truecase_tokens
from plainact.ontology.acts import (
    Action,
    format_placeholder,
    format_request,
    get_informed_slots,
    is_placeholder,
)
from plainact.ontology.database import EntityIndex
from plainact.ontology.state import DEFAULT_DOMAIN, BeliefState, BookingCounts, State
from plainact.pipeline.overrides import ActionOverrides
from plainact.policy.context_features import featurize_context
from plainact.preprocessing.annotations import (
    CONTEXT_WINDOW_TURNS,
    AnnotatedTurn,
    Utterance,
    get_last_state,
)
from plainact.preprocessing.delexicalization import lexicalize
from plainact.preprocessing.tokenizer import Tokens, detokenize
from plainact.runtime.inference_engine import InferenceEngine, WordingRequest
from plainact.runtime.sentence_kinds import is_outcome_free
from plainact.runtime.shared_resource import SharedResource

MAX_ACTION_CANDIDATES = 150
# A sentence's first letter, unless it begins an email address or a URL.
_SENTENCE_INITIAL = re.compile(r"(?:^|(?<=[.?!] ))[a-z](?!\S*[@/])")


class ActionCandidate(NamedTuple):
    """An `action`, with the bot's `probability` of it and a logged agent's `prior_probability`."""

    action: Action
    probability: float
    prior_probability: float


@dataclass(frozen=True)
class ModelResources(SharedResource):
    """A model's `engine`, and `load_overrides`, which returns its current edits."""

    engine: InferenceEngine
    load_overrides: Callable[[], ActionOverrides]


@dataclass(frozen=True)
class RankedActions(SharedResource):
    """A turn's `plan`, and the `candidates` that the overrides allow, best first."""

    plan: Plan
    candidates: list[ActionCandidate]


class Planner:
    """Runs the networks of `resources` on one conversation's last `turns`."""

    def __init__(self, resources: ModelResources) -> None:
        self._resources, self._engine = resources, resources.engine
        self.turns: deque[AnnotatedTurn] = deque(maxlen=CONTEXT_WINDOW_TURNS)
        self.ranking: RankedActions | None = None  # of the last message, if it was planned
        self.is_ranking_current = False
        self.overrides = ActionOverrides()
        self._message: Utterance | None = None  # the annotation of this turn's message

    def reload_overrides(self) -> None:
        """Read the model's edits, which then hold for the whole turn."""
        self.overrides = self._resources.load_overrides()

    @property
    def has_action_words(self) -> bool:
        """Whether an action tells what a response does, which latent codes do not."""
        config = self._engine.components.response_model.config
        return not config.latent and any(config.actions)

    def can_request(self, slots: Iterable[str]) -> bool:
        """Return whether an action word requests one of `slots` by name."""
        words = self._engine.components.response_model.config.action_words
        return not {*map(format_request, slots)}.isdisjoint(words)

    def annotate_message(self, text: str) -> Utterance:
        """Preprocess the user's message `text`."""
        if self._message is None or self._message.text != text:
            self._message = self._engine.components.preprocessor.annotate_text(text, [*self.turns])
        return self._message

    def is_in_domain(self, user: Utterance) -> bool:
        """Return whether the message `user` resembles those of the training logs."""
        detector = self._engine.components.config.ood_detector
        return not user.delexicalized_tokens or detector.is_in_domain(user.delexicalized_tokens)

    def track_state(self, user: Utterance) -> State:
        """Return the tracker's state after the message `user`, which is not yet validated."""
        tracker, predict_update = self._engine.components.tracker, self._engine.predict_update
        state = get_last_state(self.turns)
        if not tracker or not predict_update:
            return add_mentions(state.values, state.domain or DEFAULT_DOMAIN, user)
        update = predict_update(tracker.build_input([*self.turns], user))
        return tracker.apply_update(state.values, update)

    def advance_state(self, values: State, domain: str | None) -> BeliefState:
        """Return the next belief state, which has `values` and any given active `domain`."""
        state = get_last_state(self.turns).advance(values)
        return state._replace(domain=domain) if domain else state

    def rank_actions(
        self, user: Utterance, state: BeliefState, bookings: BookingCounts, index: EntityIndex
    ) -> list[ActionCandidate]:
        """Return the actions after `user`, best first, given `state`, `bookings` and `index`.

        The empty action explains nothing, so it is kept only if it is the model's only action.
        """
        uses_bookings = self._engine.components.response_model.config.uses_booking_results
        context = featurize_context(
            [*self.turns], user, state, bookings if uses_bookings else None, index
        )
        plan, overrides = self._engine.plan_action(context), self.overrides
        indices = np.argsort(-plan.distribution.probabilities)[:MAX_ACTION_CANDIDATES]
        candidates = [
            candidate
            for candidate in _get_candidates(plan, indices.tolist())
            if candidate.probability and (candidate.action or len(plan.distribution.actions) == 1)
        ]
        if overrides.forbidden:  # the shared planner may have other overrides
            candidates = [item for item in candidates if overrides.is_allowed(item.action)]
        self.ranking, self.is_ranking_current = RankedActions(plan, candidates), True
        return candidates

    def find_candidate(self, words: Sequence[str]) -> ActionCandidate:
        """Return the last plan's action that is displayed as `words`, or raise PlainactError."""
        if self.ranking is None:
            raise PlainactError("There is no reply to change yet.")
        plan, overrides, words = self.ranking.plan, self.overrides, sorted(set(words))
        indices = [
            index
            for index, action in enumerate(plan.distribution.actions)
            if sorted(overrides.rename_action(action)) == words
        ]
        candidates = _get_candidates(plan, indices)
        if not candidates or not overrides.is_allowed(candidates[0].action):
            raise PlainactError(f"The bot has no action {' '.join(words)!r}, or it is forbidden.")
        return max(candidates, key=lambda candidate: candidate.probability)

    def sample_realizations(self, action: Action) -> list[Tokens]:
        """Return the realizer's samples for `action` in the last plan."""
        assert self.ranking is not None
        return self._engine.sample_candidates((self.ranking.plan, action))

    def generate_text(
        self,
        action: Action,
        values: Mapping[str, str],
        is_allowed: Callable[[Tokens], bool] = is_outcome_free,
        *,
        is_tag_checked: bool = False,
    ) -> str | None:
        """Return the best wording of `action` that `values` fill and `is_allowed`, if any.

        If `is_tag_checked`, the tagger must also read the wording as `action`.
        """

        def is_valid(tokens: Tokens) -> bool:
            is_fillable = bool(tokens) and values.keys() >= set(get_informed_slots(tokens))
            return is_fillable and is_allowed(tokens) and not self._has_literal_value(tokens)

        assert self.ranking is not None
        request = WordingRequest(self.ranking.plan, action, is_valid, is_tag_checked)
        tokens = self._engine.generate_wording(request)
        return None if tokens is None else self._format_tokens(tokens, values)

    def _format_tokens(self, tokens: Tokens, values: Mapping[str, str]) -> str:
        casings = self._engine.components.config.casings
        cased_values = {
            slot: apply_casing(value, casings.get(format_placeholder(slot)))
            for slot, value in values.items()
        }
        preprocessor = self._engine.components.preprocessor
        template = preprocessor.restore_spacing(detokenize(truecase_tokens(tokens, casings)))
        text = correct_articles(lexicalize(template, cased_values))
        return _SENTENCE_INITIAL.sub(lambda match: match[0].upper(), text)

    def append_turn(
        self,
        user_text: str,
        agent_text: str,
        state: BeliefState,
        action: Action,
        bookings: BookingCounts,
    ) -> None:
        """Append `user_text` and `agent_text` as a turn with `state`, `action` and `bookings`."""
        user = self.annotate_message(user_text)
        agent = self._engine.components.preprocessor.annotate_text(agent_text, [*self.turns], user)
        # Training featurizes a latent model's turns with no action, so codes are omitted.
        action = action if self.has_action_words else ()
        self.turns.append(
            AnnotatedTurn(user, agent, bookings=bookings, predicted_state=state, action=action)
        )
        if not self.is_ranking_current:
            self.ranking = None
        self.is_ranking_current, self._message = False, None

    def remove_last_turn(self) -> str:
        """Remove the last turn and keep its plan. Return its user's text."""
        self.is_ranking_current = True
        return self.turns.pop().user.text

    def _has_literal_value(self, tokens: Tokens) -> bool:
        literal_tokens = tuple("." if is_placeholder(token) else token for token in tokens)
        mentions = self._engine.components.preprocessor.extractor.extract_mentions(literal_tokens)
        has_digit = any(re.search(r"\d", token) for token in literal_tokens)
        return has_digit or any(mention.is_confident for mention in mentions)


def _get_candidates(plan: Plan, indices: list[int]) -> list[ActionCandidate]:
    distribution = plan.distribution
    return [
        *map(
            ActionCandidate,
            map(distribution.actions.__getitem__, indices),
            distribution.probabilities[indices].tolist(),
            distribution.prior_probabilities[indices].tolist(),
            strict=True,
        )
    ]
