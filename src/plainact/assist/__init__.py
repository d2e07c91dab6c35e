"""The assistant for a support team's own logs: tools, a next-step policy and a reply inventory."""
