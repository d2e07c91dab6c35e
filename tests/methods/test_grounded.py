def label_response(model, text):
    return model.label([[{"role": "agent", "content": text}]])[0].action


def test_paraphrases_of_a_request_share_the_slot_word(sample_model):
    assert label_response(sample_model, "On what day?") == ["day?"]
    assert label_response(sample_model, "When would you like to go?") == ["day?"]


def test_response_that_only_gives_a_value_has_only_its_placeholder(sample_model):
    assert label_response(sample_model, "It costs 12 pounds.") == ["[price]"]


def test_request_in_logs_without_states_is_named_by_its_noun(bank_model):
    assert "pet" in " ".join(label_response(bank_model, "What was the name of your pet?"))
