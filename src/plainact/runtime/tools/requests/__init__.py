"""Serve requests for tools that take arguments."""
