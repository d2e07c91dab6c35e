from helpers import make_config

import plainact


def test_action_has_only_words_of_its_turn(sample_corpus, tmp_path):
    model = plainact.train(sample_corpus, tmp_path, method="posthoc", config=make_config(8))
    word_text_pairs = [
        (word, label.text.lower())
        for label in model.label(sample_corpus, "test")
        for word in label.action
        if word.isalpha()
    ]
    assert word_text_pairs
    assert all(word in text for word, text in word_text_pairs)
