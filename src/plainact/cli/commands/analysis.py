"""The commands that show what is in a corpus."""

from typing import Annotated

from typer import Option

import plainact
from plainact.cli.console_format import format_json, format_summary
from plainact.cli.model_input import load_model_and_corpus
from plainact.cli.parameters import (
    DataArgument,
    DataReader,
    DeviceOption,
    ForceFlag,
    JsonFlag,
    ModelArgument,
    RayOption,
    SplitOption,
    add_reader_options,
    make_output_option,
)
from plainact.literals import RowUnit


@add_reader_options
def inspect_data(data: DataArgument, *, as_json: JsonFlag = False, reader: DataReader) -> None:
    """Show what is read from DATA."""
    summary = plainact.inspect(reader.read_corpus(data))
    print(format_json(summary) if as_json else format_summary(summary))


@add_reader_options
def label_turns(
    model_directory: ModelArgument,
    data: DataArgument,
    *,
    output_path: Annotated[str, make_output_option("FILE")],
    unit: Annotated[RowUnit, Option("--by", help="What a row is.")] = "turn",
    force: ForceFlag = False,
    split: SplitOption = "all",
    device: DeviceOption = None,
    ray_address: RayOption = None,
    reader: DataReader,
) -> None:
    """Write the action and topic of each agent turn in DATA.

    The suffix of FILE picks the format: .jsonl, .csv, .xlsx, .parquet, or .xes for an event log.
    """
    from plainact.analytics.tables import LabelStream
    from plainact.cli.output_file import OutputFile
    from plainact.cli.output_formats import build_label_formats

    output_file = OutputFile(output_path, build_label_formats(unit), force)
    with output_file.protect_inputs(model_directory, data):
        model, corpus = load_model_and_corpus(
            model_directory, data, reader, split, device=device, on_disk=True
        )
    labels = model.stream_labels(corpus, split, ray=ray_address)
    output_file.write_result(LabelStream(corpus.get_split(split), labels))


@add_reader_options
def write_explorer(
    model_directory: ModelArgument,
    data: DataArgument,
    *,
    output_path: Annotated[str, make_output_option("FILE.html")],
    force: ForceFlag = False,
    predictions_path: Annotated[
        str | None,
        Option("--predictions", metavar="FILE.json", help="Also show the failed dialogues."),
    ] = None,
    unredacted: Annotated[
        bool, Option("--unredacted", help="Show the text as logged, personal data included.")
    ] = False,
    reader: DataReader,
) -> None:
    """Write an offline page of the topics, steps and flows in DATA."""
    from plainact.cli.output_file import OutputFile
    from plainact.cli.output_formats import EXPLORER_FORMATS

    output_file = OutputFile(output_path, EXPLORER_FORMATS, force)
    with output_file.protect_inputs(model_directory, data):
        model, corpus = load_model_and_corpus(model_directory, data, reader)
        predictions = plainact.read_predictions(predictions_path) if predictions_path else None
    output_file.write_result(plainact.explore(model, corpus, predictions, unredacted=unredacted))
