import os
import subprocess

import pytest

from plainact.methods import METHODS

PRINT_MODULES_AT_EXIT = (
    "import atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
)


@pytest.mark.parametrize("arguments", [["--help"], ["train", "-h"], ["edit", "--help"]], ids=str)
def test_help_imports_no_slow_library(run_subprocess, arguments):
    result = run_subprocess(*arguments, setup_code=PRINT_MODULES_AT_EXIT)
    imported_modules = set(result.stderr.split())
    assert result.returncode == 0
    assert "typer" in imported_modules
    assert imported_modules.isdisjoint(["torch", "numpy", "rich", "pydantic"])


def test_inspect_and_score_do_not_import_pytorch(run_subprocess, export_path):
    setup_code = f"import plainact; plainact.score; {PRINT_MODULES_AT_EXIT}"
    result = run_subprocess("inspect", export_path, setup_code=setup_code)
    assert result.returncode == 0
    assert "plainact.evaluation.scorer" in result.stderr.split()
    assert "torch" not in result.stderr.split()


def test_exit_after_training_imports_reports_no_leak(run_subprocess, export_path):
    pytest.importorskip("triton")
    setup_code = "import triton"  # as training does
    result = run_subprocess("inspect", export_path, setup_code=setup_code)
    assert (result.returncode, result.stderr) == (0, "")


def test_shell_completes_method_names(run_subprocess):
    environment = os.environ | {
        "_PLAINACT_COMPLETE": "complete_bash",
        "COMP_WORDS": "plainact train --method ",
        "COMP_CWORD": "3",
    }
    result = run_subprocess(env=environment, stdout=subprocess.PIPE)
    assert result.stdout.split() == [*METHODS]
