"""The Typer application: the list of commands, and the process setup that they share."""

import atexit
import gc
import io
import logging
import sys
from typing import Any

from typer import Context, Typer
from typer.core import TyperGroup

from plainact.cli.commands import (
    analysis,
    benchmarking,
    editing,
    insights,
    interactive,
    model_training,
)
from plainact.cli.exit_status import exit_on_error
from plainact.cli.parameters import RayCommand
from plainact.progress import logger

GC_THRESHOLD = 50_000  # a corpus is millions of small objects with no reference cycles


class RootGroup(TyperGroup):
    """Handles errors before Typer, which would silence Ctrl-C and exit with 1 on a broken pipe."""

    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        """Parse `arguments` into `context`. This is where `--help` is printed."""
        with exit_on_error():
            return super().parse_args(context, arguments)

    def invoke(self, context: Any) -> Any:
        """Run the command that `context` names."""
        with exit_on_error():
            return super().invoke(context)


app = Typer(
    cls=RootGroup,
    help="Learn topics, steps and workflows from support chats, and a bot that follows them.",
    context_settings={
        "help_option_names": ["-h", "--help"],
        # Typer imports Pydantic, which is slow, to validate these unless they are booleans.
        "default_map": {"help": False, "install_completion": False, "show_completion": False},
    },
    rich_markup_mode=None,  # importing Rich is too slow for --help
    pretty_exceptions_enable=False,
)
app.command("demo")(interactive.run_demo)
app.command("inspect")(analysis.inspect_data)
app.command("train")(model_training.train_model)
app.command("label", cls=RayCommand)(analysis.label_turns)
app.command("topics")(insights.show_topics)
app.command("workflows")(insights.show_workflows)
app.command("audit")(insights.audit_rule)
app.command("redact", cls=RayCommand)(insights.redact_logs)
app.command("predict")(benchmarking.predict_responses)
app.command("score")(benchmarking.score_predictions)
app.command("explore")(analysis.write_explorer)
app.command("chat")(interactive.run_chat)
app.command("serve")(interactive.serve_model)
app.command("reproduce", cls=RayCommand)(benchmarking.reproduce_study)
app.add_typer(editing.edit_group, name="edit")


@app.callback()
def configure_process(context: Context) -> None:
    """Configure garbage collection and stdout, and log to stderr until `context` closes."""
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(_skip_final_collections)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # its encoding may lack a character
    log_handler = logging.StreamHandler()
    logger.addHandler(log_handler)
    logger.setLevel(logging.INFO)
    context.call_on_close(lambda: logger.removeHandler(log_handler))


def _skip_final_collections() -> None:
    """Freeze every object, or the collections at exit would take 0.5 s to dismantle PyTorch.

    Triton, which training imports, reports frozen objects on stderr as leaks.
    """
    if "triton" not in sys.modules:
        gc.freeze()
