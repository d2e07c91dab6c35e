import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from plainact.evaluation.bleu import compute_bleu, compute_bleu_statistics

WORDS = ["the", "NAME", "is", "at", "10:30", "4.50", ",", ".", "?", "!", "it's"]
SENTENCES = st.lists(st.sampled_from(WORDS), max_size=10).map(" ".join)


@given(st.lists(st.tuples(SENTENCES, SENTENCES), min_size=1, max_size=6))
def test_bleu_equals_sacrebleu(pairs):
    responses, references = zip(*pairs, strict=True)
    expected = sacrebleu.corpus_bleu(responses, [references]).score
    assert compute_bleu(compute_bleu_statistics(responses, references).sum(0)) == pytest.approx(
        expected
    )
