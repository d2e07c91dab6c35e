"""The dialogue policy: from a context to an action, and its reinforcement learning."""
