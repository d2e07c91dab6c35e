"""Learn an agent's steps, each a speech act with its object, from transcripts without labels.

`training.train_step_tagger` learns a `tagger.StepTagger`. Only training loads scikit-learn.
"""
