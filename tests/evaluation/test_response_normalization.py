from hypothesis import given
from hypothesis import strategies as st
from sacremoses import MosesDetokenizer, MosesTokenizer

from plainact.evaluation.response_normalization import ResponseNormalizer, normalize_spacing

WORDS = ["the", "NAME", "is", "at", "10:30", "4.50", ",", ".", "?", "!", "it's"]
SENTENCES = st.lists(st.sampled_from(WORDS), max_size=10).map(" ".join)


@given(SENTENCES)
def test_spacing_equals_moses(text):
    assert normalize_spacing(text) == MosesDetokenizer().detokenize(MosesTokenizer().tokenize(text))


def test_suffixes_inside_words_are_kept_outside_multiwoz(sample_corpus):
    response = "Self-service, [name]-style [name]s"
    assert (
        ResponseNormalizer(sample_corpus.schema)(response).text == "self-service, NAME-style NAME"
    )
    assert (
        ResponseNormalizer(sample_corpus.schema, is_multiwoz=True)(response).text
        == "selfervice, NAMEtyle NAME"
    )
