"""Option values, kept apart from their implementations so that `--help` imports no PyTorch."""

from typing import Literal

PlannerKind = Literal[
    "classifier-memory", "classifier-embeddings", "classifier", "decoder-memory", "decoder"
]
StudyName = Literal["table2", "table4", "table3", "figure1", "search", "all"]
RowUnit = Literal["turn", "conversation", "event"]
Split = Literal["train", "dev", "test", "all"]
