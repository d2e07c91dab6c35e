"""The corpus types, and the readers and builder that produce them."""
