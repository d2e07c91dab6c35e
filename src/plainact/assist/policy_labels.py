"""Label the logged sentences that paraphrase a prompt or an answer of the workflow model.

These entries have no group, since agents word them anew each time. They are also the replies that
are most specific to a problem, so the step network learns when they are due.
"""

from collections.abc import Mapping, Sequence

from plainact.assist.config import AssistantConfig, StepClass
from plainact.assist.context import AssistContext
from plainact.induction.steps.features import SentenceEncoder
from plainact.lang.speech_acts import SpeechAct

MIN_SIMILARITY = 0.55
_ACTS_BY_FUNCTION = {
    "question": (SpeechAct.ASK, SpeechAct.INSTRUCT),
    "statement": (SpeechAct.INFORM, SpeechAct.INSTRUCT, SpeechAct.REFUSE),
}


def label_ungrouped_replies(
    config: AssistantConfig,
    contexts: Sequence[AssistContext],
    step_labels: Sequence[Mapping[int, int]],
    encoder: SentenceEncoder,
) -> list[dict[int, int]]:
    """Return the `step_labels` of `contexts`, with the classes of `config`'s ungrouped entries.

    A sentence takes such a class if its nearest entry by `encoder` is in it and has a like speech
    act. Only a conversation's first does, or the rest of an answer would teach repeating it.
    """
    candidates = [
        (label, entry)
        for label, entries in enumerate(config.reply_classes, len(StepClass))
        for entry in entries
    ]
    entry_vectors = encoder.embed_sentences([entry.text for _, entry in candidates])
    new_labels = [dict(labels) for labels in step_labels]
    for context, labels in zip(contexts, new_labels, strict=True):
        for index, sentence in enumerate(context.observations):
            if not (candidates and sentence.clause and labels.get(index, 0) >= StepClass.UNLISTED):
                continue
            similarities = entry_vectors @ encoder.embed_sentences([sentence.encoder_text])[0]
            label, entry = candidates[similarities.argmax()]
            if (
                entry.group is None
                and similarities.max() >= MIN_SIMILARITY
                and sentence.clause.act in _ACTS_BY_FUNCTION.get(entry.function, ())
                and label not in labels.values()
            ):
                labels[index] = label
    return new_labels
