"""Decide whether a sentence rules a category out, by the parity of the reversals in its scope."""

from plainact.lang.en import negation_cues as cues


def is_category_excluded(prefix: str, suffix: str) -> bool:
    """Return whether the category between the delexicalized `prefix` and `suffix` is ruled out.

    The scope is the part of its clause before it, or the predicate if it is the subject.
    """
    starts = (
        match.end() for match in cues.SCOPE_START.finditer(f"{prefix}{cues.CATEGORY}{suffix}")
    )
    scope = prefix[max((start for start in starts if start <= len(prefix)), default=0) :]
    if cues.SUBJECT_PREFIX.fullmatch(scope) and (match := cues.PREDICATE.match(suffix)):
        scope = cues.SCOPE_START.split(match["predicate"])[-1]
    return len(cues.REVERSAL.findall(scope)) % 2 == 1
