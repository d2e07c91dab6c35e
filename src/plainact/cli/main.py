"""The entry point of the command line. Slow imports wait until Ctrl-C has its handler."""

from collections.abc import Sequence

from plainact.cli.exit_status import exit_on_error, handle_interrupts


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command in `arguments` (by default, `sys.argv`) and return its exit status."""
    try:
        with handle_interrupts(), exit_on_error():
            from plainact.cli.root_command import app

            app(arguments, prog_name="plainact")
    except SystemExit as system_exit:  # Typer raises it after a successful command too
        if not isinstance(system_exit.code, int):
            raise
        return system_exit.code
    return 0
