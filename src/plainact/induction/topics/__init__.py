"""Topic induction: a named contact reason, on two levels, for every conversation."""
