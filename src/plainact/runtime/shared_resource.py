"""The boundary of a conversation's copy."""

from typing import Self


class SharedResource:
    """A base of the objects that all copies of a conversation share, such as the networks."""

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self
