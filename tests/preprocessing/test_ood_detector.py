import math

from helpers import CASES_DIRECTORY, make_config
from msgspec.structs import replace

import plainact
from plainact.pipeline.serialization import save_model
from plainact.preprocessing.ood_detector import fit_ood_detector


def test_logs_with_a_value_in_every_message_give_a_usable_threshold(tmp_path):
    logs_path = CASES_DIRECTORY / "training" / "every-message-has-a-value.csv"
    model = plainact.train(logs_path, tmp_path, config=make_config(8))
    components = model.components
    assert math.isfinite(components.config.ood_detector.threshold)
    # An earlier release saved a threshold of -inf, which JSON encodes as null.
    legacy_detector = replace(components.config.ood_detector, threshold=-math.inf)
    components.config = replace(components.config, ood_detector=legacy_detector)
    legacy_directory = tmp_path / "legacy"
    save_model(legacy_directory, model.metadata, components)
    assert b'"limit":null' in (legacy_directory / "model.json").read_bytes()
    for directory in (tmp_path, legacy_directory):
        conversation = plainact.load(directory).chat()
        for message in ("I lost my card.", "Sadly I lost my card yesterday.", "Help! 123456"):
            assert conversation.say(message).handoff != "not understood"
        assert conversation.say("very cold weather").handoff == "not understood"


def test_rare_messages_without_a_value_are_in_domain():
    messages_with_values = [("card", "[number]")] * 970
    messages_without_values = [("card",)] * 20 + [("hello",)] * 5 + [("thanks",)] * 5
    detector = fit_ood_detector(messages_with_values + messages_without_values, [])
    assert all(map(detector.is_in_domain, messages_without_values))
    assert not detector.is_in_domain(("zebra",))
