"""Run one `plainact` command, then print its seconds without imports and its peak memory."""

import contextlib
import json
import re
import sys
import time
from pathlib import Path

import plainact
from plainact.cli.main import main

API_NAMES_BY_COMMAND = {
    "label": "load",
    "predict": "load",
    "edit": "load",
    "chat": "load",
    "demo": "train",
}

if __name__ == "__main__":
    # Trigger the lazy imports before the timer starts.
    getattr(plainact, API_NAMES_BY_COMMAND.get(sys.argv[1], sys.argv[1]), None)
    start_time, exit_code = time.perf_counter(), 0
    with contextlib.suppress(SystemExit):  # --help may raise it
        exit_code = main()
    seconds = round(time.perf_counter() - start_time, 2)
    peak_kilobytes = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    print(f"\n{json.dumps({'python seconds': seconds, 'megabytes': peak_kilobytes >> 10})}")
    sys.exit(exit_code)
