from types import SimpleNamespace

from plainact.runtime.inference_engine import InferenceEngine, WordingRequest

SAMPLES = [("hello",), ("area", "?"), ("food", "?")]


def create_engine():
    generator = SimpleNamespace(
        plan_actions=list,
        sample_candidates=lambda requests: [SAMPLES for _ in requests],
        rerank_candidates=lambda groups: [group[0] for group in groups],
    )
    tagger = SimpleNamespace(tag_responses=lambda responses: [item[:1] for item in responses])
    return InferenceEngine(SimpleNamespace(tracker=None, tagger=tagger, generator=generator))


def test_each_request_of_a_batch_gets_the_best_wording_that_passes_its_own_checks():
    def is_question(tokens):
        return "?" in tokens

    requests = [
        WordingRequest(None, ("food",), is_question, is_tag_checked=True),
        WordingRequest(None, ("food",), is_question, is_tag_checked=False),
        WordingRequest(None, ("hello",), is_question, is_tag_checked=True),
        WordingRequest(None, ("food",), lambda _: False, is_tag_checked=False),
    ]
    engine, expected = create_engine(), [("food", "?"), ("area", "?"), None, None]
    assert engine._generate_wordings(requests) == expected
    assert [*map(engine.generate_wording, requests)] == expected
