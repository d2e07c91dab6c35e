import sys
from types import SimpleNamespace

import pytest
from helpers import make_config

import plainact
from plainact import PlainactError
from plainact.datasets.synthetic import make_sample
from plainact.methods import BENCHMARK_METHOD, METHODS
from plainact.methods.base import Method
from plainact.nlg.response_model import WordActionModel


class CustomModel(WordActionModel):
    pass


class CustomMethod(Method):
    def create_response_model(self, config):
        return CustomModel(config)


@pytest.mark.parametrize("method", [method for method in METHODS if method != BENCHMARK_METHOD])
def test_method_trains_predicts_labels_and_chats(sample_corpus, tmp_path, method):
    model = plainact.train(sample_corpus, tmp_path, method=method, config=make_config(40))
    assert plainact.score(model.predict(sample_corpus), sample_corpus).bleu > 10
    actions = {tuple(label.action) for label in model.label(sample_corpus, "test")}
    assert (len(actions) > 3) == (method not in ("seq2seq", "tscp"))
    reply = model.chat().say("I want a pottery class.")
    assert reply.handoff is None
    assert reply.text


def test_new_method_needs_one_module_and_one_entry(tmp_path, monkeypatch):
    module = SimpleNamespace(CUSTOM=CustomMethod())
    monkeypatch.setitem(sys.modules, "plainact.methods.custom", module)
    monkeypatch.setitem(METHODS, "custom", "custom:CUSTOM")
    plainact.train(make_sample(60), tmp_path, method="custom", config=make_config(2))
    assert isinstance(plainact.load(tmp_path).components.response_model, CustomModel)


def test_unknown_method_error_lists_the_registered_names(sample_corpus, tmp_path):
    with pytest.raises(PlainactError, match=r"'nonexistent'.*grounded, masp"):
        plainact.train(sample_corpus, tmp_path, method="nonexistent")


@pytest.mark.parametrize(
    ("method", "planner"), [("posthoc", "decoder-memory"), ("larl-discrete", "classifier")]
)
def test_unsupported_planner_is_rejected(sample_corpus, tmp_path, method, planner):
    with pytest.raises(PlainactError, match="planner"):
        plainact.train(sample_corpus, tmp_path, method=method, planner=planner)
