"""The `adab` command."""

import signal
import sys

from adab import _native


def main() -> None:
    # Python would hold Ctrl-C back until the command returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.run(["adab", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
