"""Assign each part of a message to a domain."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from plainact.lang.en import task_cues, value_cues
from plainact.lang.en.cue_patterns import compile_phrase, compile_prefix, compile_suffix
from plainact.runtime.calls import CallLog
from plainact.runtime.tasks.catalog import TaskCatalog
from plainact.runtime.tasks.domains import TaskDomain
from plainact.runtime.tasks.frame import TaskState
from plainact.runtime.tasks.mentions import MASK, Mention, Segment
from plainact.runtime.tasks.user_acts import find_requested_slots


def route_sentences(
    sentences: Sequence[Segment], catalog: TaskCatalog, state: TaskState, log: CallLog
) -> Iterator[tuple[str | None, Segment]]:
    """Yield the parts of `sentences`, each with its `catalog` domain, given `state` and `log`."""
    current_domain = state.domain
    if len(catalog.domains) == 1:
        current_domain = next(iter(catalog.domains))
    routed_sentences: list[tuple[Segment, list[tuple[int, int]], list[str | None]]] = []
    for sentence in sentences:
        starts = [
            0,
            *(match.end() for match in task_cues.CLAUSE_BOUNDARY.finditer(sentence.masked_text)),
        ]
        spans = [*zip(starts, [*starts[1:], len(sentence.masked_text)], strict=True)]
        route_domain = _find_route_domain(sentence, catalog)
        context_domain = route_domain or next(
            (name for _, _, names in routed_sentences[::-1] for name in names[::-1] if name),
            current_domain,
        )
        domains = []
        for span in spans:
            domain = _find_domain(sentence.slice_text(*span), context_domain, catalog, state)
            domains.append(domain)
            context_domain = domain or context_domain
        clauses = sentence.split_clauses()
        routed_sentences.append((sentence, spans, _route_slot_lists(clauses, domains, catalog)))

    stated_domains = [name for _, _, names in routed_sentences for name in names if name]
    if not stated_domains:
        current_domain = _find_earlier_domain(sentences, catalog, state, log) or _infer_domain(
            sentences, current_domain, catalog
        )
    has_stated_domain = False
    for sentence, spans, domains in routed_sentences:
        sentence_domain = next(filter(None, domains), None)
        first_clause = sentence.slice_text(0, spans[domains.index(sentence_domain)][0])
        is_addition = task_cues.ADDITION.search(sentence.masked_text) or (
            task_cues.INFORMATION_REQUEST.search(first_clause.masked_text)
            or task_cues.ABANDONMENT.search(first_clause.masked_text)
        )
        if sentence_domain and not (current_domain and is_addition):
            current_domain = sentence_domain
        elif (stated_domains and not has_stated_domain) and not (
            current_domain and _continues_task(sentence, state, sentences)
        ):
            current_domain = stated_domains[0]  # the sentence introduces the first domain word
        has_stated_domain = has_stated_domain or sentence_domain is not None
        filled_domains = [current_domain := domain or current_domain for domain in domains]
        pairs = zip(filled_domains, spans, strict=True)
        for domain, group in groupby(pairs, key=lambda pair: pair[0]):
            group_spans = [span for _, span in group]
            yield domain, sentence.slice_text(group_spans[0][0], group_spans[-1][1])


def has_location_cue(mention: Mention, domain: TaskDomain) -> bool:
    """Return whether `mention` follows the cue of a location slot of `domain`, such as "from"."""
    return any(
        compile_prefix(slot.words.before).search(mention.prefix)
        for slot in domain.get_input_slots("location")
    )


def _route_slot_lists(
    clauses: Sequence[Segment], domains: Sequence[str | None], catalog: TaskCatalog
) -> list[str | None]:
    """Return `domains`, with each list of requested slots in the domain of its last clause.

    In "the address and phone number of Kambar", only the last of `clauses` names the entity.
    """
    routed_domains, list_domain = [*domains], None
    for index, clause in reversed([*enumerate(clauses)]):
        if clause.mentions or task_cues.ENTITY_PRONOUN.search(clause.masked_text):
            list_domain = None
        has_entity = any(
            (item.is_name or item.is_definite) and not item.is_comparison
            for item in clause.mentions
        )
        name = domains[index] if has_entity else list_domain
        # The last slot of the list may be one that the entity's domain lacks.
        slot_domains = (
            item for item in catalog.domains.values() if has_entity or item.name == name
        )
        if name and any(any(find_requested_slots(clause, item)) for item in slot_domains):
            routed_domains[index] = list_domain = name
        if task_cues.REQUEST_HEAD.search(clause.masked_text):
            list_domain = None
    return routed_domains


def _continues_task(sentence: Segment, state: TaskState, sentences: Sequence[Segment]) -> bool:
    return (
        not sentence.mentions
        or sentence.is_question
        or (state.question is not None and state.question.kind != "open")
        or compile_phrase(task_cues.BOOKING_PATTERN).search(sentence.masked_text) is not None
        or any(
            task_cues.ADDITION.search(other_sentence.masked_text)
            for other_sentence in sentences[1:]
        )
    )


def _find_route_domain(sentence: Segment, catalog: TaskCatalog) -> str | None:
    """Return the domain that `sentence` names in which other entities are only locations."""
    names = (
        item.value_candidates[0].domain for item in sentence.mentions if item.type == "keyword"
    )
    return next((name for name in names if _is_route(catalog.domains[name])), None)


def _is_route(domain: TaskDomain) -> bool:
    return domain.key is None and bool(domain.get_input_slots("location"))


def _find_domain(
    clause: Segment, context_domain: str | None, catalog: TaskCatalog, state: TaskState
) -> str | None:
    """Return the domain that `clause` gives evidence of, where `context_domain` is active."""
    context = catalog.domains.get(context_domain or "")
    ranked_domains = []
    for mention in clause.mentions:
        domains = {candidate.domain for candidate in mention.value_candidates}
        if not domains or mention.is_comparison:
            continue
        candidate = next(
            (item for item in mention.value_candidates if item.domain == context_domain),
            mention.value_candidates[0],
        )
        domain = catalog.domains[candidate.domain]
        slot = domain.slots.get(candidate.slot)
        if context and _is_route(context) and domain is not context:
            expected_slots = [
                context.slots[name] for name in state.get_expected_slots(context.name)
            ]
            is_expected = any(item.type == "location" for item in expected_slots)
            is_specific = mention.is_definite or candidate.slot == domain.key
            is_cued = has_location_cue(mention, context) or mention.suffix.startswith(" to ")
            is_name_part = mention.type == "keyword" and mention.prefix.endswith(f"{MASK} ")
            is_located = is_specific and (is_cued or is_expected or mention.is_negated)
            is_located |= is_name_part or (
                is_cued and not value_cues.INDEFINITE_PREFIX.search(mention.prefix)
            )
            is_located |= is_specific and _corrects_route(clause, context, state)
            is_located |= mention.type == "keyword" and _copies_time(clause, context)
            if is_located and not _requests_attribute(clause, domain):
                continue
        if mention.type == "keyword":
            is_reference = mention.is_definite and not _is_route(domain)
            if is_reference or not mention.is_negated:
                ranked_domains.append((2 if is_reference else 0, domain.name))
        elif candidate.slot == domain.key:
            ranked_domains.append((1, domain.name))
        elif slot and slot.type == "text" and len(domains) == 1:
            ranked_domains.append((3, domain.name))
    best_rank, best_name = min(ranked_domains, key=lambda pair: pair[0], default=(0, None))
    names = [name for rank, name in ranked_domains if rank == 1]
    # In "dinner near the Gonville" the keyword decides, and in "a table at the Gonville" too.
    return best_name if best_rank == 0 or not names else names[0]


def _corrects_route(clause: Segment, domain: TaskDomain, state: TaskState) -> bool:
    """Return whether `clause` corrects a name in the request of `domain` that `state` has open."""
    is_open = domain.name == state.domain and state.active_frame.has_open_request
    return is_open and value_cues.NAME_CORRECTION.search(clause.masked_text) is not None


def _copies_time(clause: Segment, domain: TaskDomain) -> bool:
    """Return whether `clause` takes a time of `domain` from another task: "for our table"."""
    patterns = filter(None, (slot.words.same for slot in domain.get_input_slots("time")))
    return any(compile_phrase(pattern).search(clause.text) for pattern in patterns)


def _requests_attribute(clause: Segment, domain: TaskDomain) -> bool:
    if any(mention.type == "keyword" and not mention.is_definite for mention in clause.mentions):
        return False
    details = (slot for slot in domain.slots.values() if slot.values and not slot.is_searchable)
    return any(slot.topic.search(clause.masked_text) for slot in details)


def _find_earlier_domain(
    sentences: Sequence[Segment], catalog: TaskCatalog, state: TaskState, log: CallLog
) -> str | None:
    """Return the domain of an earlier task, if `sentences` cannot apply to the active one."""
    text = " ".join(sentence.masked_text for sentence in sentences)
    booked_domains = [record.call.name for record in log.get_bookings()]
    if booked_domains and task_cues.FIRST_BOOKING.search(text):
        return booked_domains[0]
    is_change = task_cues.EXPLICIT_CHANGE.search(text)
    has_time = any(item.type == "time" for sentence in sentences for item in sentence.mentions)
    if is_change and has_time and not state.active_frame.intent:
        booked_domains = [
            name for name in booked_domains if catalog.domains[name].get_input_slots("time")
        ]
        if state.domain and catalog.domains[state.domain].get_input_slots("time"):
            return None
    elif not (
        task_cues.CANCELLATION.search(text)
        or (is_change and task_cues.BOOKING_REFERENCE.search(text))
    ):
        is_question = all(sentence.is_question and not sentence.mentions for sentence in sentences)
        names = (
            name
            for name, frame in reversed(state.frames.items())
            if frame.entity or name == state.domain
        )
        requested_domains = [
            name
            for name in (names if is_question else ())
            if any(any(find_requested_slots(item, catalog.domains[name])) for item in sentences)
        ]
        return None if state.domain in requested_domains else next(iter(requested_domains), None)
    is_own = state.domain in booked_domains or state.active_frame.intent
    return booked_domains[-1] if booked_domains and not is_own else None


def _infer_domain(
    sentences: Sequence[Segment], current_domain: str | None, catalog: TaskCatalog
) -> str | None:
    """Return the one domain that has a slot for a cued value which `current_domain` lacks."""
    active_domain = catalog.domains.get(current_domain or "")
    for sentence in sentences:
        has_time = any(mention.type == "time" for mention in sentence.mentions)
        for mention in sentence.mentions:
            for domain in catalog.domains.values():
                for slot in domain.get_input_slots("integer", "location", "flag"):
                    if active_domain and slot.name in active_domain.slots:
                        continue
                    has_candidate = (domain.name, slot.name) in (
                        item[:2] for item in mention.value_candidates
                    )
                    if slot.type == "integer":
                        is_cued = mention.type == "number" and not slot.words.is_party_size
                        is_cued &= bool(compile_suffix(slot.words.after).match(mention.suffix))
                    elif slot.type == "flag":
                        is_cued = has_candidate and active_domain is None
                    else:
                        is_cued = has_candidate and (bool(slot.words.after) or has_time)
                        is_cued &= bool(
                            compile_prefix(slot.words.before).search(mention.prefix)
                            or (
                                slot.words.after
                                and compile_suffix(slot.words.after).match(mention.suffix)
                            )
                        )
                    if is_cued:
                        return domain.name
    return current_domain
