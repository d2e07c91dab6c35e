"""Build a tool's call from the conversation, and ask for the arguments that it lacks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from msgspec.structs import replace

from plainact.assist.argument_candidates import encode_argument
from plainact.assist.signatures import Parameter, list_name_stems
from plainact.lang.en import assistant_messages, messages
from plainact.runtime.call_formatter import format_data
from plainact.runtime.calls import Call
from plainact.runtime.policy import Decision
from plainact.runtime.tools.argument_requests import format_request, parse_arguments
from plainact.runtime.tools.periods import Period, find_period
from plainact.runtime.tools.session import MAX_REQUESTS, ToolSession


@dataclass(frozen=True)
class ArgumentRequest:
    """The bot has asked for `parameter`, in order to call `tool_name`."""

    tool_name: str
    parameter: Parameter


@dataclass
class CallInputs:
    """What the user has said for one request.

    Attributes:
        values: By parameter name. They override the filler, and None has to be asked for. A
            period's end may be a duration.
        texts: By event index, the part of a message that is about this request.
    """

    values: dict[str, Any] = field(default_factory=dict)
    texts: dict[int, str] = field(default_factory=dict)


class CallBuilder:
    """Builds the calls of `session`.

    Attributes:
        request: The argument that the last reply asked for, if any.
        inputs: Those of a workflow's next call, and the default of each method.
    """

    def __init__(self, session: ToolSession) -> None:
        self._session = session
        self.request: ArgumentRequest | None = None
        self.inputs = CallInputs()

    def read_arguments(
        self,
        text: str,
        tool_names: Sequence[str],
        request: ArgumentRequest | None = None,
        texts: Mapping[int, str] = {},
    ) -> dict[str, Any]:
        """Return the values for `tool_names` in `text`, which may answer `request`.

        `text` is all or part of the latest message, and `texts` are those of `CallInputs`.
        """
        session, transcript = self._session, self._session.transcript
        texts = {**texts, len(transcript.events) - 1: text}
        parameters, predictions = dict[str, Parameter](), dict[str, Any]()
        for name in tool_names:
            parameters |= {item.name: item for item in session.assistant.tools[name].parameters}
            predictions = self._predict_arguments(name, texts) | predictions
        if request and request.parameter.name in parameters:
            parameters[request.parameter.name] = request.parameter
        period_values = dict[str, Any]()
        for name in tool_names:
            period_values |= self._read_period(name, text)
        expects_number = request and request.parameter.value_type == "number"
        values = period_values | parse_arguments(
            text if expects_number and not period_values else self._mask_period(text),
            [
                item
                for item in parameters.values()
                if not (period_values and item.value_type == "date")
            ],
            transcript,
            requested_parameter=request.parameter if request else None,
            predicted_values=predictions,
        )
        is_past = session.assistant.filler.is_past_date
        return {
            name: None if is_past(name, value, transcript.today) else value
            for name, value in values.items()
        }

    def build_call(
        self, tool_name: str, inputs: CallInputs | None = None
    ) -> tuple[Call, list[Parameter]]:
        """Return the call of `tool_name` from `inputs`, and its missing parameters."""
        session, inputs = self._session, inputs or self.inputs
        parameters = session.assistant.tools[tool_name].parameters
        predictions = self._predict_arguments(tool_name, inputs.texts)
        arguments: dict[str, Any] = {}
        for parameter in parameters:
            value = predictions.get(parameter.name)
            if value is None and parameter.is_required:
                value = self._find_latest_value(parameter)
            elif parameter.value_type in ("date", "text", "time") and value in [
                *inputs.values.values(),
                *arguments.values(),
            ]:
                value = None  # one name or date is seldom two arguments
            if (value := inputs.values.get(parameter.name, value)) is not None:
                arguments[parameter.name] = value
        if date_range := session.assistant.tools[tool_name].date_range:
            _resolve_period(arguments, *date_range)
        title = session.get_title(tool_name)
        is_read_only = tool_name in session.overrides.assistant.read_only_tools
        call = Call("tool", tool_name, arguments, is_read_only=is_read_only, title=title)
        return call, [
            item for item in parameters if item.is_required and item.name not in arguments
        ]

    def propose_call(self, tool_name: str, inputs: CallInputs | None = None) -> Decision:
        """Return the call of `tool_name` from `inputs`, or a request for a missing argument."""
        session = self._session
        call, missing_parameters = self.build_call(tool_name, inputs)
        if call.arguments:
            session.update_values({key: format_data(item) for key, item in call.arguments.items()})
        if not missing_parameters:
            return Decision(call=call, action=[tool_name])
        parameter = self._select_question(call, missing_parameters)
        session.use_counts[parameter.name] += 1
        request_count = session.use_counts[parameter.name]
        if parameter.value_type == "json":
            return Decision(text=messages.NOT_SUPPORTED, handoff="not supported")
        if request_count > MAX_REQUESTS + 1:
            return Decision(text=assistant_messages.ANSWER_MISSING, handoff="not supported")
        self.request = ArgumentRequest(tool_name, parameter)
        question = self._find_question(self.request) if request_count == 1 else None
        session.append_agent_text(text := question or format_request(parameter))
        return Decision(text=text, action=[f"{parameter.name}?"], rule="missing argument")

    def _select_question(self, call: Call, missing_parameters: Sequence[Parameter]) -> Parameter:
        """Return the one of the `missing_parameters` of `call` to ask for, in the agents' order.

        What a search could find comes first, and a period's end follows its start.
        """
        session = self._session
        tools, names = session.assistant.tools, [*self._get_question_ids(call.name)]
        found_names = set[str]().union(
            *(session.list_identifying_keys(name, call.name) for name in tools)
        )
        start_name, end_name = tools[call.name].date_range or ("", "")
        return min(
            missing_parameters,
            key=lambda item: (
                item.name not in found_names,
                item.name == end_name and start_name not in call.arguments,
                [*names, item.name].index(item.name),
            ),
        )

    def _predict_arguments(self, tool_name: str, texts: Mapping[int, str]) -> dict[str, Any]:
        """Return the filler's arguments, and the dates of the user's latest period."""
        assistant, transcript = self._session.assistant, self._session.transcript
        texts = {
            index: texts.get(index, event.text)
            for index, event in enumerate(transcript.events)
            if event.role == "user"
        }
        periods = (self._read_period(tool_name, text) for text in reversed(texts.values()))
        signature = assistant.tools[tool_name]
        parameters = {item.name: item for item in signature.parameters}
        related_parameters = {item.name: item for item in self._list_related_parameters(tool_name)}
        arguments = assistant.filler.fill_arguments(
            replace(signature, parameters=tuple((related_parameters | parameters).values())),
            transcript,
            {index: self._mask_period(text) for index, text in texts.items()},
            omit_uncertain=True,
        ).arguments
        own_arguments = {name: value for name, value in arguments.items() if name in parameters}
        return own_arguments | next(filter(None, periods), {})

    def _list_related_parameters(self, tool_name: str) -> list[Parameter]:
        """Return the free texts of the searches for `tool_name`, and of the tools that it serves.

        They compete for a name: "in Oakland" is the city to search, and so names no salon.
        """
        list_keys = self._session.list_identifying_keys
        return [
            parameter
            for tool in self._session.assistant.tools.values()
            if list_keys(tool.name, tool_name) or list_keys(tool_name, tool.name)
            for parameter in tool.parameters
            if parameter.is_free_text
        ]

    def _find_period(self, text: str) -> Period:
        """Return the period in `text`, if any tool takes one. Else "3 days" may be a number."""
        is_used = any(tool.date_range for tool in self._session.assistant.tools.values())
        return find_period(text, self._session.transcript.today) if is_used else Period()

    def _mask_period(self, text: str) -> str:
        return self._find_period(text).mask_text(text)

    def _read_period(self, tool_name: str, text: str) -> dict[str, str | timedelta]:
        """Return the values that a period in `text` gives to `tool_name`."""
        if not (names := self._session.assistant.tools[tool_name].date_range):
            return {}
        return {
            name: value.isoformat() if isinstance(value, date) else value
            for name, value in zip(names, self._find_period(text)[:2], strict=True)
            if value
        }

    def _find_latest_value(self, parameter: Parameter) -> Any:
        """Return the latest call's value that is named as `parameter`, if it can be meant.

        That is an argument, a returned identifier, or a field of a lookup's record.
        """
        session, calls = self._session, self._session.transcript.calls
        if not calls:
            return None
        is_quoted = parameter.name in session.assistant.config.quoted_keys.get(calls[-1].name, ())
        is_record = parameter.text_format or (
            session.is_lookup(calls[-1].name) and (is_quoted or not parameter.is_enum)
        )
        values = session.transcript.get_values(session.record_index) if is_record else None
        value = (values or calls[-1].arguments).get(parameter.name)
        return value if parameter.value_type == "json" else encode_argument(parameter, value)

    def _get_question_ids(self, tool_name: str) -> Mapping[str, Sequence[str]]:
        config = self._session.assistant.config.requests
        return config.question_ids.get(tool_name, {}) if config else {}

    def _find_question(self, request: ArgumentRequest) -> str | None:
        """Return the agents' commonest wording of `request` that the bot may say."""
        question_ids = self._get_question_ids(request.tool_name)
        entries = map(
            self._session.find_neutral_entry, question_ids.get(request.parameter.name, ())
        )
        parameters = self._session.assistant.tools[request.tool_name].parameters
        other_stems = list_name_stems(
            " ".join(item.name for item in parameters if item != request.parameter)
        )
        own_stems = list_name_stems(request.parameter.name) - other_stems
        texts = [entry.text for entry in entries if entry]
        # Customers answer "At what time?" with the date too.
        named_texts = [text for text in texts if own_stems & list_name_stems(text)]
        plain_texts = [text for text in texts if not other_stems & list_name_stems(text)]
        has_choices = request.parameter.is_enum and request.parameter.value_type == "text"
        return next(iter(named_texts if has_choices else named_texts + plain_texts), None)


def _resolve_period(arguments: dict[str, Any], start_name: str, end_name: str) -> None:
    """Make a duration in `arguments` a date, and remove an end that does not follow the start."""
    start, end = arguments.get(start_name), arguments.get(end_name)
    if start and isinstance(end, timedelta) and date.fromisoformat(start) <= date.max - end:
        arguments[end_name] = (date.fromisoformat(start) + end).isoformat()
    elif isinstance(end, timedelta) or (start and end and end < start):
        del arguments[end_name]
