"""The baseline with no action and no reinforcement: every stage at its default."""

from plainact.methods.base import Method


class Seq2SeqMethod(Method):
    """An encoder-decoder of the logged responses."""


SEQ2SEQ = Seq2SeqMethod()
