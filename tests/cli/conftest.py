"""Fixtures that run the command line."""

import subprocess
import sys
from typing import NamedTuple

import pytest

from plainact.cli.main import main


class CommandResult(NamedTuple):
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def run_command(capsys):
    """Return a function that runs `plainact` in this process."""

    def run_main(*arguments):
        return CommandResult(main([*map(str, arguments)]), *capsys.readouterr())

    return run_main


@pytest.fixture
def run_subprocess():
    """Return a function that runs `setup_code` and then `plainact` in a new process."""

    def run_main(*arguments, setup_code="", **options):
        code = f"import sys\nfrom plainact.cli.main import main\n{setup_code}\nsys.exit(main())"
        command = [sys.executable, "-c", code, *map(str, arguments)]
        return subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=120, **options)

    return run_main
