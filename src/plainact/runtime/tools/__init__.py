"""The policy for a support team's own logs: inventory replies, and tools learned from the logs."""
