"""The `jitpad` command."""

import os
import sys

from jitpad import _native


def main() -> None:
    arguments = sys.argv[1:]
    status, is_standalone = _native.main(["jitpad", *arguments])
    if is_standalone:
        # The standalone session may still be compiling in the background. Exit without running LLVM's destructors,
        # which would race with it.
        os._exit(status)
    sys.exit(status)


if __name__ == "__main__":
    main()
