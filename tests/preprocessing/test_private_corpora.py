import re
import unicodedata
from functools import cache

import msgspec
import pytest
from helpers import CASES_DIRECTORY
from hypothesis import given, settings
from hypothesis import strategies as st

import plainact
from plainact.data.corpus import Dialogue, Turn
from plainact.ontology.schema import Schema, Slot
from plainact.preprocessing.annotations import iterate_turns
from plainact.preprocessing.preprocessor import MAX_UTTERANCE_TOKENS, Preprocessor, fit_lexicon
from plainact.preprocessing.redaction.fitting import RedactionLexicon
from plainact.preprocessing.redaction.identifiers import redact_ids
from plainact.preprocessing.segmentation import fold_accents
from plainact.preprocessing.tokenizer import detokenize
from plainact.preprocessing.value_extractor import Lexicon

BANK_PII = re.compile(
    "margaret|jennifer|robert|miller|rose|carpenter|purple|monkey|forty|seven|ninety|ottoline"
    "|fairweather|thaddeus|marigold|zenobia|anna|berglund|555|900123",
    re.IGNORECASE,
)
PRIVATE_LEXICON = Lexicon(redaction=RedactionLexicon(), is_segmented=True)


@cache
def load_case(file_name):
    """Return the corpus of `file_name` and the preprocessor that is fitted on it."""
    corpus = plainact.read(CASES_DIRECTORY / "privacy" / file_name)
    return corpus, Preprocessor(corpus.schema, fit_lexicon(corpus, corpus.get_training_dialogues()))


def annotate_case(file_name):
    corpus, preprocessor = load_case(file_name)
    return list(iterate_turns(preprocessor.annotate_dialogues(corpus.dialogues)))


def test_bank_lexicon_contains_no_pii():
    lexicon = load_case("bank.csv")[1].extractor.lexicon
    assert BANK_PII.findall(msgspec.json.encode(lexicon).decode()) == []


def test_bank_model_input_contains_no_pii():
    utterances = [
        utterance for turn in annotate_case("bank.csv") for utterance in (turn.user, turn.agent)
    ]
    texts = {
        text
        for utterance in utterances
        for text in (utterance.delexicalized_text, *utterance.tokens)
    }
    assert "Goodbye and take care. Regards, [proper_name]" in texts
    assert BANK_PII.findall(" ".join(texts)) == []


def test_bank_shared_dialogues_contain_no_pii():
    corpus, preprocessor = load_case("bank.csv")
    dialogues = list(map(preprocessor.redact_dialogue, corpus.dialogues))
    ids = redact_ids(preprocessor.get_redactor(), [dialogue.id for dialogue in dialogues])
    text = repr([ids, [(dialogue.turns, dialogue.trailing_user) for dialogue in dialogues]])
    assert "my password is [secret] but it fails" in text
    assert "c126" in ids
    assert BANK_PII.findall(text) == []


def test_argument_keys_of_one_dialogue_are_not_in_the_schema_or_the_lexicon():
    corpus, preprocessor = load_case("keys.jsonl")
    text = msgspec.json.encode([corpus.schema, preprocessor.extractor.lexicon]).decode()
    assert re.findall("okonkwo|quillfeather|gb29", text.lower()) == []


def test_markdown_leaves_flight_readable():
    turn = annotate_case("markdown.jsonl")[0]
    assert turn.user.delexicalized_text == "i want to change my flight"
    expected = "here it is:\nFlight: [number]\nshall i change this flight?"
    assert turn.agent.delexicalized_text == expected


def test_spellings_of_a_spanish_reply_differ_only_in_accents():
    replies = {turn.agent.delexicalized_text for turn in annotate_case("accents.csv")}
    assert "Ya tramité su devolución." in replies
    assert set(map(fold_accents, replies)) == {
        "¿Cual es su numero de pedido?",
        "Ya tramite su devolucion.",
        "Su envio esta en camino.",
        "De nada, adios.",
    }


def test_live_message_is_composed_before_it_is_tokenized():
    preprocessor = load_case("accents.csv")[1]
    utterance = preprocessor.annotate_text(unicodedata.normalize("NFD", "Una devolución"))
    assert utterance.tokens == ("una", "devolución")


def test_chinese_is_split_into_short_words_with_names_hidden():
    turns = annotate_case("chinese.csv")
    assert max(len(token) for turn in turns for token in turn.agent.tokens) <= 3
    openings = [turn.user.delexicalized_text for turn in turns if "我叫" in turn.user.text]
    assert len(openings) == 60
    assert all("我叫[proper_name]。" in opening for opening in openings)


def test_chinese_response_is_restored_without_spaces():
    preprocessor = load_case("chinese.csv")[1]
    tokens = preprocessor.annotate_text("不客气，订单号是123。").delexicalized_tokens
    assert preprocessor.restore_spacing(detokenize(tokens)) == "不客气，订单号是[number]。"


def test_lexicon_of_format_2_does_not_segment():
    utterance = Preprocessor(Schema(), Lexicon()).annotate_text("退款已提交。")
    assert utterance.tokens == ("退款已提交", "。")


@pytest.mark.parametrize("lexicon", [PRIVATE_LEXICON, Lexicon(allowlist=["is", "it", "so", "s"])])
def test_delexicalized_text_covers_a_long_message(lexicon):
    filler = " so" * MAX_UTTERANCE_TOKENS
    utterance = Preprocessor(Schema(), lexicon).annotate_text(f"Is it Okonkwo?{filler}")
    assert len(utterance.tokens) == MAX_UTTERANCE_TOKENS
    assert utterance.delexicalized_text == f"Is it [proper_name]?{filler}"


def test_delexicalized_text_keeps_a_possessive_and_hides_a_rare_word():
    utterance = Preprocessor(Schema(), PRIVATE_LEXICON).annotate_text("It's Maria's qzxvk!")
    assert utterance.delexicalized_text == "It's [proper_name]'s [rare_word]!"
    assert utterance.mentions[0].slot_value.value == "maria"


def test_slot_of_the_corpus_names_a_hidden_value():
    schema = Schema({"people": Slot(pattern=r"\d")})
    utterance = Preprocessor(schema, PRIVATE_LEXICON).annotate_text("For 2, code 4790.")
    assert utterance.delexicalized_text == "For [people], code [number]."


def test_live_message_is_redacted_as_in_the_logs():
    preprocessor = Preprocessor(Schema(), PRIVATE_LEXICON)
    turns = [Turn("Hello", "What is your password?"), Turn("blue sky", "So blue sky?")]
    (dialogue,) = preprocessor.annotate_dialogues([Dialogue("1", "train", turns)])
    history, last_turn = dialogue.turns[:1], dialogue.turns[1]
    assert last_turn.user.delexicalized_tokens == ("[secret]",)
    assert last_turn.agent.delexicalized_text == "So [secret]?"
    assert preprocessor.annotate_text("blue sky", history) == last_turn.user
    assert preprocessor.annotate_text("So blue sky?", history, last_turn.user) == last_turn.agent


def test_preprocessor_without_a_redactor_fits_one_for_sharing():
    corpus = load_case("accents.csv")[0]
    preprocessor = Preprocessor(Schema(), Lexicon())
    with pytest.raises(ValueError, match="with_redactor"):
        preprocessor.redact_dialogue(corpus.dialogues[0])
    turn = preprocessor.with_redactor(corpus).redact_dialogue(corpus.dialogues[0]).turns[1]
    assert (turn.user, turn.agent) == ("Es el [number].", "Ya tramité su devolución.")


FRAGMENTS = ["Okonkwo", "4790", "'s", " n't", "-", " ", ".", "退款", "e\u0301", "@", "star", "\n"]


@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join))
@settings(derandomize=True, deadline=None)
def test_no_hidden_span_survives_in_tokens_or_delexicalized_text(text):
    utterance = Preprocessor(Schema(), PRIVATE_LEXICON).annotate_text(text)
    assert not re.search("(?i)okonkwo|4790", f"{utterance.delexicalized_text}{utterance.tokens}")
