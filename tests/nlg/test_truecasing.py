from plainact.nlg.truecasing import fit_truecaser, truecase_tokens
from plainact.preprocessing.annotations import Utterance
from plainact.preprocessing.tokenizer import tokenize


def test_casing_follows_the_logs():
    text = "Send the PIN Monday"
    casings = fit_truecaser([Utterance(text, tokenize(text), [], tokenize(text))])
    tokens = ["the", "pin", "i", "sent", "monday", ".", "the", "[name]"]
    assert " ".join(truecase_tokens(tokens, casings)) == "The PIN I sent Monday . The [name]"
