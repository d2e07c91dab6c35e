"""Select the value that a call without arguments acts on or records.

It is the customer's answer, a value that they stated earlier, or the one that agents supply.
"""

from collections import defaultdict

from plainact.assist.customer_facts import has_identifier, is_negative, normalize_message
from plainact.assist.problems import get_terms
from plainact.assist.signatures import has_any_word, split_identifier
from plainact.assist.tool_profiles import find_value
from plainact.assist.workflows import Workflow
from plainact.lang.en.speech_acts import SPEECH_ACT_RULES
from plainact.lang.en.workflow_cues import (
    AMOUNT_TERMS,
    ANSWER_FILLER,
    CHANGE_VERBS,
    CLAUSE_SUBJECT,
    EARLIER_CLAUSES,
    INSTRUCTION,
    NAMED_PRODUCT,
)
from plainact.runtime.tools.quote_masking import (
    SECRET_PLACEHOLDER,
    extract_identifier,
    mask_message,
    names_secret,
)
from plainact.runtime.tools.session import ToolSession
from plainact.runtime.tools.workflows.prompt_responses import find_amount, strip_comments
from plainact.runtime.tools.workflows.task import Exchange, WorkflowTask

MIN_VALUE_SUPPORT, MIN_VALUE_ITEM_SUPPORT = 0.02, 0.3
MIN_USUAL_VALUE_SUPPORT, MIN_USUAL_VALUE_FRACTION = 0.5, 0.75  # of all calls; of those with a value
MIN_STANDARD_AMOUNT_SUPPORT = 0.4
MAX_OPTIONS, MIN_OPTION_SUPPORT, MIN_TOTAL_OPTION_SUPPORT = 4, 0.07, 0.65


class CallValues:
    """The values of the tool `tool_name` in `task`, whose paths are those of `workflow`."""

    def __init__(
        self, tool_name: str, task: WorkflowTask, workflow: Workflow, session: ToolSession
    ) -> None:
        self._tool_name, self._task, self._workflow = tool_name, task, workflow
        self._session = session
        self._profile = profile = session.get_profile(tool_name)
        self.is_update = has_any_word(tool_name, CHANGE_VERBS)
        self.is_amount = (
            profile.is_resolving
            and not AMOUNT_TERMS.isdisjoint(profile.template_terms)
            and not session.assistant.tools[tool_name].parameters
        )
        self._supports = self._count_values()

    def select_value(self) -> str:
        """Return the customer's answer, a value in their description, the usual one, or ""."""
        if self.is_amount and (amount := self.find_standard_amount()):
            return amount
        return (
            self.find_answered_value()
            or self.find_stated_value(self._task.description)
            or self._find_named_product()
            or self._find_named_option()
            or self._find_usual_value()
            or self._find_implied_option()
        )

    def has_value(self) -> bool:
        """Return whether most logged calls had a value."""
        return self._workflow.is_usual(self._tool_name, lambda step: step.has_value)

    def lacks_value(self) -> bool:
        """Return whether the customer would have to be asked for the value."""
        return self.has_value() and not self.select_value()

    def find_answered_value(self) -> str:
        """Return the value in the customer's last answer for the tool, or ""."""
        answers = [*filter(self._supplies_value, self._task.answers)]
        return self.extract_value(answers[-1].response, answers[-1].text) if answers else ""

    def extract_value(self, response: str, request_text: str = "") -> str:
        """Return the masked value in the `response` to `request_text`, or "" if it has none."""
        if self.is_update and names_secret(self._task.description):
            return SECRET_PLACEHOLDER  # a new secret may have no label
        text = mask_message(response, request_text)
        is_masked, text = text != response, strip_comments(text) or text
        text = EARLIER_CLAUSES.sub("", text)
        value, is_option_requested = None, find_value(request_text, self.list_options())
        if self.is_amount:
            value = find_amount(text)
        elif is_option_requested and (option := find_value(text, self.list_options())):
            value = option
        elif (has_identifier(text) or "@" in text) and not is_masked:
            value = extract_identifier(text, request_text)
        elif not self._is_product():
            value = self.find_stated_value(text, is_answer=True)
        phrase = ANSWER_FILLER.sub("", text)
        message = normalize_message(phrase)
        is_instruction = not self._profile.is_resolving and INSTRUCTION.match(message)
        return value or ("" if is_instruction or CLAUSE_SUBJECT.search(message) else phrase)

    def names_logged_value(self, text: str) -> bool:
        """Return whether `text` has a value that agents gave the tool, in any problem."""
        return bool(find_value(text, self._profile.values))

    def find_stated_value(self, text: str, *, is_answer: bool = False) -> str:
        """Return the only logged value that `text` affirms, or "".

        If it `is_answer`, it may have the value's words in any form and order.
        """
        terms = get_terms(text) if is_answer else set()
        if is_answer and (opposites := self._list_opposites()):  # "Add it back" omits the noun
            terms |= get_terms(opposites[0].partition(" ")[2])
        values = [
            value
            for value, support in self._supports.items()
            if support >= MIN_VALUE_SUPPORT
            if find_value(text, [value]) or set() < get_terms(value) <= terms
        ]
        return values[0] if len(values) == 1 and not is_negative(text) else ""

    def find_variant(self, text: str) -> str:
        """Return the only logged value that differs from the selected one by words of `text`."""
        old_terms, new_terms = get_terms(self.select_value()), get_terms(text)
        variants = [
            value
            for value in self._profile.values
            if old_terms & get_terms(value) and set() < get_terms(value) - old_terms <= new_terms
        ]
        return variants[0] if len(variants) == 1 and not self._is_product() else ""

    def find_standard_amount(self) -> str:
        """Return the amount that agents set for this problem, whatever the customer says, or ""."""
        supports = self._workflow.count_votes(self._tool_name, lambda step: step.amount)
        amounts = (item for item in supports if supports[item] >= MIN_STANDARD_AMOUNT_SUPPORT)
        return max(amounts, key=lambda item: (bool(item), supports[item]), default="")

    def list_options(self) -> list[str]:
        """Return the few values that cover most calls, the commonest first, or none."""
        options = [value for value in self._supports if self._supports[value] >= MIN_OPTION_SUPPORT]
        options += (value for value in self._list_opposites() if value not in options)
        support = sum(self._supports[value] for value in options[:MAX_OPTIONS])
        is_closed = len(options) > 1 and support >= MIN_TOTAL_OPTION_SUPPORT
        return options[:MAX_OPTIONS] if is_closed and not self._is_product() else []

    def list_value_items(self) -> list[str]:
        """Return the items whose answers the tool's results repeat, the usual one first."""
        supports = self._workflow.count_votes(self._tool_name, lambda step: step.value_item)
        supports.pop("", None)
        if sum(supports.values()) < MIN_VALUE_ITEM_SUPPORT:
            return []
        items = (item for item in supports if 2 * supports[item] >= max(supports.values()))
        return sorted(items, key=supports.__getitem__, reverse=True)

    def _count_values(self) -> dict[str, float]:
        """Return the support of each logged value, the highest first, with one spelling of each."""
        votes = self._workflow.count_votes(self._tool_name, lambda step: step.value)
        spellings, supports = dict[frozenset[str], str](), defaultdict[str, float](float)
        for value in sorted(filter(None, votes), key=votes.__getitem__, reverse=True):
            terms = frozenset(get_terms(value) or [value])
            supports[spellings.setdefault(terms, value)] += votes[value]
        return dict(sorted(supports.items(), key=lambda item: -item[1]))

    def _find_usual_value(self) -> str:
        """Return the value of most calls, if it is the agents' wording and no customer's choice."""
        value, support = next(iter(self._supports.items()), ("", 0))
        if not self.is_update and self._workflow.model.has_fixed_values(self._tool_name):
            return value
        is_usual = support >= max(
            MIN_USUAL_VALUE_SUPPORT, MIN_USUAL_VALUE_FRACTION * sum(self._supports.values())
        )
        return (
            value
            if is_usual and not (self._is_customer_value(value) or self._list_opposites())
            else ""
        )

    def _list_opposites(self) -> list[str]:
        """Return the values that differ from the commonest only in their first word, a verb.

        The problems of "add service" and "remove service" are too alike for a vote to decide.
        """
        value, *other_values = [*self._supports] or [""]
        verb, _, noun = value.partition(" ")
        return [
            item
            for item in other_values
            if verb in SPEECH_ACT_RULES.verb_lemmas
            and noun
            and item.partition(" ")[2] == noun
            and self._supports[item] >= MIN_VALUE_SUPPORT
        ]

    def _is_product(self) -> bool:
        """Return whether the tool acts on a thing that the customer names, which may be any."""
        is_fixed = self._workflow.model.has_fixed_values(self._tool_name)
        return self._profile.is_resolving and not (self.is_update or is_fixed)

    def _is_customer_value(self, value: str) -> bool:
        return self._workflow.model.is_customer_value(self._tool_name, value)

    def _find_named_product(self) -> str:
        """Return the only product in the description, if some logged values are of its kind."""
        products = NAMED_PRODUCT.findall(self._task.description)
        profiles = self._workflow.model.config.profiles.values()
        nouns = {value.split()[-1] for profile in profiles for value in profile.values}
        is_expected = self._is_product() or not (self._profile.is_resolving or self.list_options())
        if is_expected and self._profile.values and len(products) == 1 and products[0][1] in nouns:
            return "".join(products[0])
        return ""

    def _find_named_option(self) -> str:
        """Return the only option whose object the description names, or ""."""
        # A verb would mislead: "my plan was removed" does not ask to "remove plan".
        other_words = [*SPEECH_ACT_RULES.verb_lemmas, *split_identifier(self._tool_name)]
        terms = get_terms(self._task.description) - get_terms(" ".join(other_words))
        matches = [option for option in self.list_options() if get_terms(option) & terms]
        return matches[0] if len(matches) == 1 else ""

    def _find_implied_option(self) -> str:
        """Return the option that is closest to the description, if the tool only records it."""
        options = [] if self._profile.is_resolving else self.list_options()
        return self._workflow.model.match_value(self._task.description, options) if options else ""

    def _is_branch_answer(self, answer: Exchange) -> bool:
        """Return whether `answer` has a logged value of a lookup, such as a status."""
        session, tool_name = self._session, answer.step
        is_lookup = tool_name in session.overrides.assistant.read_only_tools
        return bool(tool_name and is_lookup and session.get_profile(tool_name).values)

    def _supplies_value(self, answer: Exchange) -> bool:
        """Return whether `answer` is a value of the tool, and not just an identification."""
        prompt, is_for_tool = answer.prompt, answer.step == self._tool_name
        if is_for_tool and not prompt.reply_id:
            return True
        is_identifier = has_identifier(answer.response) or "@" in answer.response
        if self._profile.is_resolving:
            if not self.is_update and mask_message(answer.response) != answer.response:
                return False  # a secret only authorizes the call
            is_old_value = self.is_update or (is_identifier and not self.is_amount)
            if not is_for_tool and (is_old_value or self._is_branch_answer(answer)):
                return False
        value_items = self.list_value_items()
        if prompt.has_single_value and prompt.items[0] in value_items:
            return True
        if not is_for_tool or self.is_amount or prompt.expects_time or prompt.is_polar:
            return False
        is_recorded = self.is_update or not self._profile.is_resolving
        if is_identifier:
            is_only_answer = self._task.list_answers(self._tool_name) == [answer]
            is_open = is_recorded and is_only_answer and not value_items
            return is_open and len(prompt.items) == 1 and sum(self._supports.values()) < 0.5
        if sum(self._supports.values()) > 0.5:  # the answer must then resemble a logged value
            return bool(get_terms(answer.response) & get_terms(" ".join(self._supports)))
        return is_recorded or self.has_value()
