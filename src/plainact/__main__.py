"""The entry point of `python -m plainact`, which is how `torchrun` starts it."""

import sys

from plainact.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
