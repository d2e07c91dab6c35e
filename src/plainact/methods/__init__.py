"""The registry of training methods. A method is one module here and one entry in METHODS.

Entries are imported on first use, so that listing the names imports no PyTorch.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plainact.methods.base import Method

BENCHMARK_METHOD, OWN_LOGS_METHOD = "grounded", "steps"  # the defaults
METHODS = {
    "steps": "steps:STEPS",
    "grounded": "grounded:GROUNDED",
    "masp": "masp:MASP",
    "memory": "masp:MEMORY_SALIENCY",
    "posthoc": "posthoc:POSTHOC",
    "mala-discrete": "mala:MALA_DISCRETE",
    "mala-continuous": "mala:MALA_CONTINUOUS",
    "larl-discrete": "larl:LARL_DISCRETE",
    "larl-continuous": "larl:LARL_CONTINUOUS",
    "tscp": "tscp:TSCP",
    "seq2seq": "seq2seq:SEQ2SEQ",
}


def get_method(name: str) -> Method:
    """Return the method called `name`. Raise ValueError if there is none."""
    if name not in METHODS:
        raise ValueError(f"`method` is {name!r}, and must be one of: {', '.join(METHODS)}")
    return resolve_name(f"{__name__}.{METHODS[name]}")
