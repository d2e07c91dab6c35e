"""What the benchmarks share: their command-line options, timing, and the files in results/."""

import argparse
import json
import logging
import os
import platform
import subprocess
import sys
import time
from pathlib import Path

RESULTS_DIRECTORY = Path(__file__).parents[1] / "results"
PLAINACT_EXECUTABLE = Path(sys.executable).with_name("plainact")


def parse_options(description, *extra_arguments):
    """Parse the common options, and `extra_arguments`: pairs of a name and argparse keywords."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    logging.getLogger("httpx").setLevel(logging.WARNING)
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the directory of public corpora")
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="the directory of models")
    for name, keywords in extra_arguments:
        parser.add_argument(name, **keywords)
    return parser.parse_args()


def record_result(benchmark_name, key, value):
    """Set `key` to `value` in the results file of `benchmark_name`, keeping its other keys."""
    path = RESULTS_DIRECTORY / f"{benchmark_name}.json"
    results = json.loads(path.read_text()) if path.exists() else {}
    machine = f"{os.cpu_count()} cores, {platform.machine()}"
    path.write_text(json.dumps(results | {"machine": machine, key: value}, indent=1) + "\n")
    print(key, json.dumps(value), flush=True)


def measure_command(*arguments, stdin_text=""):
    """Return the seconds, with and without imports, and peak memory of `plainact *arguments`."""
    start_time = time.perf_counter()
    command = [sys.executable, Path(__file__).with_name("probe.py"), *map(str, arguments)]
    process = subprocess.run(
        command, input=stdin_text, stdout=subprocess.PIPE, text=True, check=True
    )
    seconds = round(time.perf_counter() - start_time, 2)
    return {"seconds": seconds} | json.loads(process.stdout.splitlines()[-1])


def train_model(benchmark_name, key, data_path, model_directory, *options):
    """Train into `model_directory`, and record the cost under `key` unless the run resumed."""
    is_new_run = not model_directory.exists()
    measurements = measure_command("train", data_path, "--out", model_directory, *options)
    if is_new_run:
        record_result(benchmark_name, f"{key}: training", measurements)
