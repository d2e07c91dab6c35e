"""The default method for a support team's own logs, whose actions are steps such as `order-id?`.

It needs no states. `induction.steps` learns the steps from clauses, with the sentence encoder if
there is one.
"""

from plainact.induction.action_tagger import ActionTagger
from plainact.induction.step_actions import StepActionTagger
from plainact.induction.transcript import build_transcript
from plainact.methods.base import TrainingContext
from plainact.methods.word_actions import PLANNERS_WITHOUT_MEMORY, WordActionMethod


class StepsMethod(WordActionMethod):
    """A linear tagger of clauses, which keeps the steps of an earlier model."""

    planners = PLANNERS_WITHOUT_MEMORY
    default_planner = "classifier-embeddings"

    def train_tagger(self, context: TrainingContext) -> ActionTagger:
        """Return a tagger of the steps in the train and dev dialogues of `context`."""
        from plainact.induction.steps.training import train_step_tagger

        previous_tagger = context.previous_tagger
        steps = train_step_tagger(
            [*map(build_transcript, (*context.dialogues, *context.dev_dialogues))],
            context.encoder,
            context.language_code,
            context.trainer.seed,
            previous_tagger.steps.apply_definitions({}) if previous_tagger else None,
        )
        return StepActionTagger(
            steps, previous_tagger.config.definitions if previous_tagger else {}
        )


STEPS = StepsMethod()
