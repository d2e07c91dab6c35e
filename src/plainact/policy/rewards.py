"""The task reward of reinforcement learning."""

from plainact.evaluation.response_normalization import get_slot_class
from plainact.evaluation.task_success import SlotClassesByTurn, TaskSuccessEvaluator
from plainact.ontology.database import Database
from plainact.ontology.state import BeliefState
from plainact.policy.offers import Search
from plainact.preprocessing.annotations import AnnotatedDialogue


class RewardFunction:
    """Rewards responses to `dialogue`, whose goal is checked against `database`.

    A turn gets its own domain's Inform and Success, which tell it more than the dialogue's do. It
    loses `unrequested_penalty` for each requestable slot that it gives and the goal does not
    request, and `repetition_penalty` if it names an entity again while the search is unchanged.
    """

    def __init__(
        self,
        dialogue: AnnotatedDialogue,
        database: Database,
        unrequested_penalty: float = 0,
        repetition_penalty: float = 0,
    ) -> None:
        states = [turn.state.values for turn in dialogue.turns]
        self._domains = [turn.state.domain for turn in dialogue.turns]
        self._searches = [_describe_search(turn.state, database) for turn in dialogue.turns]
        self._unrequested_penalty = unrequested_penalty
        self._repetition_penalty = repetition_penalty
        domains = [[domain] for domain in self._domains]
        self._evaluator = TaskSuccessEvaluator(dialogue.source, states, domains, database)

    def __call__(self, slot_classes: SlotClassesByTurn) -> list[float]:
        """Return each turn's reward, given the `slot_classes` of each response's placeholders."""
        outcomes = self._evaluator.evaluate_domains(slot_classes)
        task_rewards = {domain: sum(outcome) / 2 for domain, outcome in outcomes.items()}
        unrequested_classes = self._evaluator.unrequested_classes
        rewards, answered_searches = [], set()
        for domain, search, classes in zip(
            self._domains, self._searches, slot_classes, strict=True
        ):
            reward = task_rewards.get(domain or "", 0)
            reward -= self._unrequested_penalty * len(unrequested_classes.intersection(classes))
            if search and search.offer_word in classes:
                reward -= self._repetition_penalty * (search in answered_searches)
                answered_searches.add(search)
            rewards.append(reward)
        return rewards


def _describe_search(state: BeliefState, database: Database) -> Search | None:
    """Return the search of `state`, whose offer word is a slot class.

    Accepting an offer puts its name in `state`, which does not make a new search.
    """
    if not state.domain or state.domain not in database.schema.domains:
        return None
    key = database.schema.domains[state.domain].key
    constraints = {slot: value for slot, value in state.active_slots.items() if slot != key}
    matching_rows = database.match_rows(state.domain, constraints or state.active_slots)
    return Search(state.domain, matching_rows, get_slot_class(key, database.schema))
