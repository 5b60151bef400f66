"""The `jitpad` command."""

import os
import sys

from jitpad import _native


def main() -> None:
    arguments = sys.argv[1:]
    status, is_standalone = _native.main(["jitpad", *arguments])
    if is_standalone:
        # Its session may still be compiling in the background, and LLVM's destructors must not run under that.
        os._exit(status)
    sys.exit(status)


if __name__ == "__main__":
    main()
