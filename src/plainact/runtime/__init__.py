"""The live dialogue manager: state tracking, back-end calls and validated responses."""
