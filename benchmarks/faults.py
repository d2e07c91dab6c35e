"""Kill `train` and `reproduce` at random times, and give bad input under a memory limit."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import time
import zipfile

from common import PLAINACT_EXECUTABLE, parse_options, record_result

KILL_COUNT = 20
MEMORY_LIMIT_BYTES = 1500 << 20
STAGES = ("tracker", "grounded", "masp", "posthoc", "bot", "reinforcement")


def read_outputs(directory):
    """Return the content of each output file in `directory`, with durations set to 0."""
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {
        str(path.relative_to(directory)): (
            json.loads(path.read_text()) | {"seconds": 0}
            if path.parent.name == "cells"
            else path.read_bytes()
        )
        for path in paths
        if path.suffix != ".md" and path.parent.name != "stages"
    }


def kill_at_random_times(command, runs_directory, max_duration_fraction):
    """Kill and restart `command` until it finishes, and compare with an uninterrupted run.

    A kill comes within `max_duration_fraction` of the uninterrupted run's duration.
    """
    start_time, reference_directory = time.perf_counter(), runs_directory / "reference"
    subprocess.run([*command, reference_directory], check=True, capture_output=True)
    max_timeout = (time.perf_counter() - start_time) * max_duration_fraction
    rng, kill_count, match_flags = random.Random(0), 0, []
    while kill_count < KILL_COUNT:
        output_directory = runs_directory / str(len(match_flags))
        while True:
            process = subprocess.Popen(
                [*command, output_directory],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
            try:
                process.wait(rng.uniform(0.3, 1) * max_timeout if kill_count < KILL_COUNT else None)
                break
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
                kill_count += 1
        match_flags.append(
            process.returncode == 0
            and read_outputs(output_directory) == read_outputs(reference_directory)
        )
    return {"kills": kill_count, "runs": len(match_flags), "same result": match_flags.count(True)}


def generate_bad_inputs(model_directory, runs_directory):
    """Write invalid inputs to `runs_directory`, and yield each one's name and command."""
    for name, file_name, corrupt_content in (
        ("damaged", "weights.safetensors", lambda content: content[:-9]),
        ("newer", "model.json", lambda content: content.replace(b'"format":', b'"format":9')),
    ):
        path = shutil.copytree(model_directory, runs_directory / name) / file_name
        path.write_bytes(corrupt_content(path.read_bytes()))
        yield f"a {name} model", ["chat", path.parent]
    for name, member_name, megabytes in (
        ("expands", "a.csv", 900),
        ("leaves itself", "../a.csv", 0),
    ):
        path = runs_directory / f"{name}.zip"
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open(member_name, "w") as member_file,
        ):
            for _ in range(megabytes):
                member_file.write(bytes(1 << 20))
        yield f"a zip that {name}", ["inspect", path]
    for name, text in (
        ("deeply nested JSON", "[" * 500_000 + "]" * 500_000),
        (
            "a megabyte message",
            json.dumps({"messages": [{"role": "user", "content": "a " * 2**19}]}),
        ),
    ):
        path = runs_directory / f"{name}.json"
        path.write_text(text)
        yield name, ["inspect", path]
    yield "a full disk", ["label", model_directory, "sample", "--out", "/dev/full"]


def measure_rejection(arguments):
    """Return the seconds and error message of `plainact *arguments`, which must fail cleanly."""

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))

    start_time = time.perf_counter()
    process = subprocess.run(
        [PLAINACT_EXECUTABLE, *arguments], capture_output=True, text=True, preexec_fn=limit_memory
    )
    assert process.returncode == 1 and "Traceback" not in process.stderr, process.stderr
    message = process.stderr.splitlines()[-1].split(": ", 2)[-1]
    return {"seconds": round(time.perf_counter() - start_time, 1), "message": message}


def main():
    runs_directory = parse_options(__doc__).runs / "faults"
    shutil.rmtree(runs_directory, ignore_errors=True)
    runs_directory.mkdir(parents=True)
    config_path = runs_directory / "short.toml"
    config_path.write_text("".join(f"{stage}.budget.steps = 4\n" for stage in STAGES))
    for name, arguments, max_duration_fraction in (
        ("train", ["train", "sample"], 1),
        ("reproduce", ["reproduce", "table4", "--data", "sample", "--workers", "1"], 0.4),
    ):
        command = [PLAINACT_EXECUTABLE, *arguments, "--config", config_path, "--out"]
        result = kill_at_random_times(command, runs_directory / name, max_duration_fraction)
        record_result("faults", f"killed: {name}", result)
    model_directory = runs_directory / "train" / "reference"
    for name, arguments in generate_bad_inputs(model_directory, runs_directory):
        record_result("faults", name, measure_rejection(arguments))


if __name__ == "__main__":
    main()
