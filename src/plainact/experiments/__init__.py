"""The paper's study: a grid of experiments, each of which trains and scores one model."""
