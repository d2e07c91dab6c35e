"""The arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option
from typer.core import TyperCommand

import plainact
from plainact.literals import Split

if TYPE_CHECKING:
    from plainact.api.model import Model
    from plainact.data.corpus import Corpus

DATA_HELP = "A file, directory or zip of logs; or `multiwoz` (downloaded once) or `sample`."
DEFAULT_PORT = 8000

ModelArgument = Annotated[str, Argument(metavar="MODEL", help="A model directory.")]
DataArgument = Annotated[str, Argument(metavar="DATA", help=DATA_HELP)]
DataOption = Annotated[str, Option("--data", metavar="DATA", help=DATA_HELP)]
SplitOption = Annotated[Split, Option("--split", help="The split of DATA to use.")]
JsonFlag = Annotated[bool, Option("--json", help="Print the result as JSON.")]
ForceFlag = Annotated[bool, Option("--force", help="Replace any existing file except an input.")]
PortOption = Annotated[int, Option("--port", metavar="N", help="The port to listen on.")]
ConfigOption = Annotated[str | None, Option("--config", metavar="TOML", help="Other settings.")]
DeviceOption = Annotated[
    str | None,
    Option("--device", metavar="cpu|cuda|cuda:N", help="Default: a GPU, if there is one."),
]
RayOption = Annotated[
    str | None, Option("--ray", metavar="[ADDRESS]", help="Run on a Ray cluster, or a `local` one.")
]


class RayCommand(TyperCommand):
    """Accepts `--ray` with no value. Typer has no options whose value is optional."""

    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        """Parse `arguments` into `context`, reading a bare `--ray` as `--ray=auto`."""
        expanded_arguments = [
            "--ray=auto" if argument == "--ray" and next_argument.startswith("-") else argument
            for argument, next_argument in zip_longest(arguments, arguments[1:], fillvalue="--")
        ]
        return super().parse_args(context, expanded_arguments)


def make_output_option(metavar: str) -> Any:
    """Return the `--out` option of a command that writes one file, shown as `metavar`."""
    return Option("--out", metavar=metavar, help="The output file; `-` is standard output.")


def _make_column_option(description: str) -> Any:
    return Option(metavar="NAME", help=f"The column, or dotted JSON path, of {description}.")


def _make_speaker_option(description: str) -> Any:
    return Option(metavar="SPEAKER", help=f"{description}; `*` is all others. Repeatable.")


@dataclass(frozen=True, kw_only=True)
class DataReader:
    """The options of every command that takes DATA. Each field is one of `ReadOptions`."""

    conversation_column: Annotated[str | None, _make_column_option("conversation ids")] = None
    speaker_column: Annotated[str | None, _make_column_option("speakers")] = None
    text_column: Annotated[str | None, _make_column_option("messages")] = None
    time_column: Annotated[
        str | None, _make_column_option("timestamps; `none` keeps the order of the rows")
    ] = None
    topic_column: Annotated[
        str | None, _make_column_option("topics, to use in place of learned ones")
    ] = None
    user: Annotated[list[str] | None, _make_speaker_option("A customer")] = None
    agent: Annotated[list[str] | None, _make_speaker_option("An agent")] = None
    ignore: Annotated[list[str] | None, _make_speaker_option("A speaker to leave out")] = None
    skip: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=VALUE", help="Leave out the messages that match. Repeatable."),
    ] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text encoding.")] = None
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, Option(help="Whether the day or the month is first.")
    ] = None
    db: Annotated[
        list[str] | None,
        Option(
            metavar="PATH",
            help="An entity table (CSV, xlsx or JSON), or a directory of tables. Repeatable.",
        ),
    ] = None
    schema: Annotated[str | None, Option(metavar="TOML", help="Slots and patterns.")] = None
    public: Annotated[
        bool, Option("--public", help="The logs hold no personal data: redact nothing.")
    ] = False

    def read_corpus(
        self, data: str, split: Split = "all", model: Model | None = None, *, on_disk: bool = False
    ) -> Corpus:
        """Read the `split` of `data` with these options, and those of `model` where they fit.

        With `on_disk`, large logs are kept in temporary files.
        """
        options = {name: value for name, value in asdict(self).items() if value is not None}
        saved_options = model.components.config.reader_options if model else None
        return plainact.read(
            data, plainact.ReadOptions(**options), split, saved_options, on_disk=on_disk
        )


def add_reader_options(command: Callable[..., None]) -> Callable[..., None]:
    """Return `command` with one option per `DataReader` field in place of its `reader` parameter.

    Typer has no option groups: it reads a command's options from the function's signature.
    """
    reader_parameters = inspect.signature(DataReader).parameters
    command_parameters = dict(inspect.signature(command).parameters)
    del command_parameters["reader"]
    parameters = [*command_parameters.values(), *reader_parameters.values()]

    def run_command(**arguments: Any) -> None:
        reader = DataReader(**{name: arguments.pop(name) for name in reader_parameters})
        command(reader=reader, **arguments)

    run_command.__doc__ = command.__doc__
    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run_command
