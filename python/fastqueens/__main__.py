"""The `queens` command, which `python -m fastqueens` runs too."""

import signal
import sys

from . import _native


def main() -> int:
    """Run the command with this process's arguments, and return its exit code."""
    # The command handles Ctrl-C itself, unless its parent asked for that to be ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["queens", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
