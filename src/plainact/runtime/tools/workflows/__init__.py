"""Follow the logged workflows, where calls have no arguments."""
