"""The `sonde` command that the package carries."""

import os
import sys


def main() -> None:
    command = os.path.join(os.path.dirname(__file__), "bin", "sonde")
    os.execv(command, ["sonde", *sys.argv[1:]])


if __name__ == "__main__":
    main()
