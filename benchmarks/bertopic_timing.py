"""Time BERTopic's defaults on a chat export: `python bertopic_timing.py EXPORT.csv`.

The export has the columns conversation_id and text. BERTopic is no dependency of plainact, so run
this file in an environment that has it. It prints one JSON object.
"""

import csv
import json
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path


def read_conversations(path: Path) -> list[str]:
    """Return one document for each conversation in the CSV file `path`: all of its messages."""
    messages = defaultdict[str, list[str]](list)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            messages[row["conversation_id"]].append(row["text"])
    return [" ".join(texts) for texts in messages.values()]


def time_bertopic(documents: Sequence[str]) -> dict[str, float]:
    """Fit BERTopic's defaults to `documents`, and return the times taken and the topic counts.

    The times cover loading the encoder, embedding and fitting. The import is timed apart.
    """
    import_start = time.perf_counter()
    from bertopic import BERTopic

    wall_start, cpu_start = time.perf_counter(), time.process_time()
    topics, _ = BERTopic().fit_transform([*documents])
    return {
        "conversation_count": len(documents),
        "import_seconds": round(wall_start - import_start, 1),
        "wall_seconds": round(time.perf_counter() - wall_start, 1),
        "cpu_seconds": round(time.process_time() - cpu_start, 1),
        "topic_count": len({*topics} - {-1}),
        "outlier_fraction": round(topics.count(-1) / len(documents), 3),
    }


if __name__ == "__main__":
    print(json.dumps(time_bertopic(read_conversations(Path(sys.argv[1])))))
