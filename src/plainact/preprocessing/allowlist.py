"""The redaction of models up to format 2, which mask every word that is not on their allowlist."""

from collections.abc import Container, Sequence
from itertools import groupby

from plainact.ontology.schema import PROPER_NAME_SLOT
from plainact.preprocessing.tokenizer import SENTENCE_TERMINATORS, Tokens
from plainact.preprocessing.value_extractor import Mention, SlotValue
from plainact.preprocessing.vocabulary import UNKNOWN_TOKEN


def mask_unlisted_tokens(
    surface_tokens: Sequence[str],
    mentions: Sequence[Mention],
    allowlist: Container[str],
    user_value_words: Container[str],
) -> tuple[Tokens, list[Mention]]:
    """Return `surface_tokens` in lower case and masked, and `mentions` with the names added.

    A word outside `allowlist` is a name if it is capitalized, stands alone or is among the
    `user_value_words` so far. Any other is only rare, and becomes the unknown token.
    """
    tokens = [token.lower() for token in surface_tokens]
    is_masked = [token[0].isalnum() and token not in allowlist for token in tokens]
    value_indices = {
        index
        for mention in mentions
        if mention.is_confident
        for index in range(mention.start, mention.end)
    }

    def is_name_candidate(index: int) -> bool:
        return index not in value_indices and (
            is_masked[index] or _is_capitalized(surface_tokens, index)
        )

    names = []
    for is_candidate, run in groupby(range(len(tokens)), is_name_candidate):
        indices = [*run]
        if is_candidate and (masked_indices := [index for index in indices if is_masked[index]]):
            start, end = indices[0], indices[-1] + 1
            is_confident = (
                len(tokens) <= 2
                or tokens[start] in user_value_words
                or _is_capitalized(surface_tokens, end - 1)
                or surface_tokens[masked_indices[0]][0].isupper()
            )
            slot_value = SlotValue(PROPER_NAME_SLOT, " ".join(tokens[start:end]))
            names.append(Mention(start, end, slot_value, is_confident))
    name_indices = {index for name in names for index in range(name.start, name.end)}
    other_mentions = [
        mention
        for mention in mentions
        if name_indices.isdisjoint(range(mention.start, mention.end))
    ]
    masked_tokens = tuple(
        UNKNOWN_TOKEN if is_masked[index] else token for index, token in enumerate(tokens)
    )
    return masked_tokens, sorted([*other_mentions, *names], key=lambda mention: mention.start)


def _is_capitalized(tokens: Sequence[str], index: int) -> bool:
    """Return whether `tokens[index]` has a capital that no sentence start explains."""
    token = tokens[index]
    is_title_case = token[:1].isupper() and not token.isupper() and not token.startswith("I'")
    return is_title_case and index > 0 and tokens[index - 1] not in SENTENCE_TERMINATORS
