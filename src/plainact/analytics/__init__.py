"""Analyses of what the agents in a corpus do."""
