"""The reference responses that BLEU is computed against."""

from plainact.data.corpus import Corpus, Dialogue
from plainact.preprocessing.preprocessor import Preprocessor, fit_lexicon
from plainact.preprocessing.tokenizer import detokenize


def build_references(corpus: Corpus, dialogues: list[Dialogue]) -> tuple[str, list[list[str]]]:
    """Return the name of the references' source, and a reference for each turn of `dialogues`.

    A turn without annotated spans is delexicalized with a lexicon that is fitted to `corpus`.
    """
    has_spans = [
        turn.reference_response is not None for dialogue in dialogues for turn in dialogue.turns
    ]
    if all(has_spans):
        return "spans", [
            [turn.reference_response or "" for turn in dialogue.turns] for dialogue in dialogues
        ]
    # A public corpus's values are in its tables. A private one is redacted as in training.
    lexicon_dialogues = dialogues if corpus.is_public else corpus.get_training_dialogues()
    preprocessor = Preprocessor(corpus.schema, fit_lexicon(corpus, lexicon_dialogues))
    references = [
        [
            turn.reference_response or detokenize(annotated_turn.agent.delexicalized_tokens)
            for turn, annotated_turn in zip(dialogue.source.turns, dialogue.turns, strict=True)
        ]
        for dialogue in preprocessor.annotate_dialogues(dialogues)
    ]
    return "spans+delexicaliser" if any(has_spans) else "delexicaliser", references
