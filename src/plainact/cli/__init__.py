"""The command line. It imports the work lazily, so that `--help` and completion are fast."""
