from collections import Counter

from plainact.data.corpus import Dialogue, Goal, sample_stratified


def test_stratified_sample_preserves_domain_proportions():
    domains = ["hotel"] * 60 + ["train"] * 30 + ["taxi"] * 10
    dialogues = [
        Dialogue(str(index), "train", [], {domain: Goal()}) for index, domain in enumerate(domains)
    ]
    subset = sample_stratified(dialogues, 0.2, seed=1)
    assert Counter(domain for dialogue in subset for domain in dialogue.goals) == {
        "hotel": 12,
        "train": 6,
        "taxi": 2,
    }
    assert subset != sample_stratified(dialogues, 0.2, seed=2)
