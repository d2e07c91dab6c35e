"""Which dialogues a model learns from, and how often."""

from plainact.data.corpus import Corpus, Dialogue, sample_stratified
from plainact.errors import PlainactError
from plainact.methods import get_method
from plainact.methods.base import TrainingConfig

MIN_DIALOGUE_COUNT, MIN_TURN_COUNT = 10, 30


def select_training_dialogues(corpus: Corpus, config: TrainingConfig) -> list[Dialogue]:
    """Return the train dialogues of `corpus` that `config` keeps.

    Raise PlainactError if they are too few, or lack the states that the method needs.
    """
    dialogues = _select_dialogues(corpus, corpus.get_training_dialogues(), config)
    turn_count = sum(len(dialogue.turns) for dialogue in dialogues)
    if len(dialogues) < MIN_DIALOGUE_COUNT or turn_count < MIN_TURN_COUNT:
        raise PlainactError(
            f"{corpus.name}: too little data to learn from: {len(dialogues)} different training "
            f"conversations with {turn_count} agent turns. It takes {MIN_DIALOGUE_COUNT} with "
            f"{MIN_TURN_COUNT} to start, and a few hundred for a useful bot."
        )
    if get_method(config.method).needs_states and not corpus.has_states:
        raise PlainactError(f"{corpus.name}: has no states, which --method {config.method} needs.")
    return dialogues


def select_dev_dialogues(corpus: Corpus, config: TrainingConfig) -> list[Dialogue]:
    """Return the dev dialogues of `corpus` that `config` keeps."""
    dialogues = [dialogue for dialogue in corpus.dialogues if dialogue.split == "dev"]
    return _select_dialogues(corpus, dialogues, config)


def get_oversampling_factor(dialogue: Dialogue, config: TrainingConfig) -> int:
    """Return how often `dialogue` occurs in an epoch, which exceeds 1 for `config`'s target domain.

    The square root is temperature sampling's compromise between losing a scarce domain among the
    others and memorizing it.
    """
    return round(config.target_fraction**-0.5) if config.target_domain in dialogue.goals else 1


def _select_dialogues(
    corpus: Corpus, dialogues: list[Dialogue], config: TrainingConfig
) -> list[Dialogue]:
    # Sorted, so that the order of a file's rows does not change the model.
    dialogues = sorted(dialogues, key=lambda dialogue: dialogue.id)
    if domain := config.target_domain:
        goal_domains = {name for dialogue in corpus.dialogues for name in dialogue.goals}
        if domain not in goal_domains:
            raise PlainactError(
                f"--target-domain: no goal has {domain!r}. "
                f"The goals have: {', '.join(sorted(goal_domains)) or 'none'}."
            )
        target_dialogues = [dialogue for dialogue in dialogues if domain in dialogue.goals]
        dialogues = [dialogue for dialogue in dialogues if domain not in dialogue.goals]
        dialogues += sample_stratified(target_dialogues, config.target_fraction, config.seed)
    return sample_stratified(dialogues, config.fraction, config.seed)
