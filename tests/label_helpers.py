"""Build labels without a model."""

from plainact.analytics.traces import build_traces
from plainact.pipeline.labeling import LabeledTurn


def make_labels(dialogue_id, *actions, **fields):
    """Return a turn for each of `actions`: words separated by spaces, with `name()` for a call."""
    labels = []
    for index, action in enumerate(actions):
        words = action.split()
        calls = [{"name": word[:-2], "position": 0} for word in words if word.endswith("()")]
        names = [word.removesuffix("()") for word in words]
        labels.append(LabeledTurn(dialogue_id, index, action, names, tool_calls=calls, **fields))
    return labels


def make_trace(dialogue_id, *actions, **fields):
    """Return the trace of `make_labels`."""
    (trace,) = build_traces(make_labels(dialogue_id, *actions, **fields))
    return trace
