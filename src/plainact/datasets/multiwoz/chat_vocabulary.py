"""The words of the MultiWOZ domains in a live chat."""

from importlib.resources import files

import msgspec

from plainact.datasets.multiwoz.schema import load_multiwoz_schema
from plainact.ontology.chat_vocabulary import ChatVocabulary
from plainact.ontology.schema import Schema


def load_multiwoz_vocabulary(schema: Schema) -> ChatVocabulary:
    """Return the vocabulary, or an empty one if `schema` lacks the MultiWOZ domains."""
    if not schema.domains.keys() >= load_multiwoz_schema().domains.keys():
        return ChatVocabulary()
    data = files(__package__).joinpath("chat_vocabulary.toml").read_bytes()
    return msgspec.toml.decode(data, type=ChatVocabulary)
