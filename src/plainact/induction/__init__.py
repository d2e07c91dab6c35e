"""Unsupervised induction of what agent turns do."""
