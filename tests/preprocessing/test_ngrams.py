from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from plainact.preprocessing.ngrams import index_ngrams

TOKEN_LISTS = st.lists(st.sampled_from(["a", "b", "c", "."]), max_size=9)


def count_ngrams(tokens, order):
    return Counter(zip(*(tokens[offset:] for offset in range(order)), strict=False))


@given(TOKEN_LISTS, TOKEN_LISTS)
def test_shared_ngram_ids_are_clipped_matches(hypothesis_tokens, reference_tokens):
    ngram_indices = index_ngrams([hypothesis_tokens, reference_tokens])
    for order, (text_indices, ngram_ids) in enumerate(ngram_indices, 1):
        matches = count_ngrams(hypothesis_tokens, order) & count_ngrams(reference_tokens, order)
        shared_ids = {*ngram_ids[text_indices == 0]} & {*ngram_ids[text_indices == 1]}
        assert len(shared_ids) == matches.total()
