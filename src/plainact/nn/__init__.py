"""Neural building blocks: one transformer, one decoder and one training loop for every model."""
