"""Summarize what was read, with a preview of the text that the models will see."""

from collections import Counter

from msgspec import Struct

from plainact.data.corpus import Corpus, Dialogue
from plainact.loader import Data, read
from plainact.preprocessing.preprocessor import Preprocessor, fit_lexicon, list_messages
from plainact.preprocessing.tokenizer import detokenize

PREVIEW_TURN_COUNT = 4
MAX_HIDDEN_WORDS = 20
MAX_PREVIEW_LEXICON_TURNS = 20_000  # the preview of a larger corpus redacts a few more rare words


class CorpusSummary(Struct):
    """The result of `inspect`.

    Attributes:
        format: The detected format.
        fingerprint: A hash of everything that training reads.
        dialogues: The number of dialogues.
        agent_turns: The number of turns.
        splits: The number of dialogues in each split.
        slots: The slots of the states, as "domain-slot".
        tables: The number of entities in each domain.
        redacted: Whether personal data is redacted.
        hidden_words: The commonest redacted words, with their number of dialogues in a sample.
        tools: The number of calls of each tool.
        mapping: The detected options.
        notes: What was merged or skipped, and how often.
        preview: The first turns of one dialogue, preprocessed.
    """

    format: str
    fingerprint: str
    dialogues: int
    agent_turns: int
    splits: dict[str, int]
    slots: list[str]
    tables: dict[str, int]
    redacted: bool
    hidden_words: dict[str, int]
    tools: dict[str, int]
    mapping: dict[str, str]
    notes: dict[str, int]
    preview: list[dict[str, str]]


def inspect(data: Data) -> CorpusSummary:
    """Read `data` and return its summary."""
    corpus = read(data)
    turns = [turn for dialogue in corpus.dialogues for turn in dialogue.turns]
    domain_slots = {
        (domain, slot) for turn in turns for domain, slots in turn.state.items() for slot in slots
    }
    split_counts = Counter(dialogue.split for dialogue in corpus.dialogues)
    tool_counts = Counter(
        call.name for dialogue in corpus.dialogues for call in dialogue.tool_calls
    )
    stride = 1 + len(turns) // MAX_PREVIEW_LEXICON_TURNS
    sample = corpus.get_training_dialogues()[::stride]
    preprocessor = Preprocessor(corpus.schema, fit_lexicon(corpus, sample))
    return CorpusSummary(
        format=corpus.format,
        fingerprint=corpus.fingerprint,
        dialogues=len(corpus.dialogues),
        agent_turns=len(turns),
        splits={split: split_counts[split] for split in ("train", "dev", "test")},
        slots=sorted(map("-".join, domain_slots)),
        tables={domain: len(table) for domain, table in corpus.tables.items()},
        redacted=not corpus.is_public,
        hidden_words=_count_hidden_words(preprocessor, sample),
        tools=dict(tool_counts.most_common()),
        mapping=corpus.detected_options,
        notes=corpus.skip_counts,
        preview=_build_preview(corpus, preprocessor),
    )


def _count_hidden_words(preprocessor: Preprocessor, dialogues: list[Dialogue]) -> dict[str, int]:
    if preprocessor.redactor is None:
        return {}
    counts = preprocessor.redactor.count_hidden_words(map(list_messages, dialogues))
    return dict(counts.most_common(MAX_HIDDEN_WORDS))


def _build_preview(corpus: Corpus, preprocessor: Preprocessor) -> list[dict[str, str]]:
    first_dialogue = min(corpus.dialogues, key=lambda dialogue: dialogue.id)
    (dialogue,) = preprocessor.annotate_dialogues([first_dialogue])
    return [
        {
            "user": detokenize(turn.user.delexicalized_tokens),
            "agent": detokenize(turn.agent.delexicalized_tokens),
        }
        for turn in dialogue.turns[:PREVIEW_TURN_COUNT]
    ]
