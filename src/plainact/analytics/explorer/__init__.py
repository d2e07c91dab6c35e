"""The explorer: one page with the topics, steps, flows, audits and failures of some logs."""

from plainact.analytics.explorer.page import Explorer, explore

__all__ = ["Explorer", "explore"]
