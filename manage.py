"""The command line in a checkout. An installed package offers the same as `captionwatch`."""

import sys

from moderation.__main__ import main

if __name__ == "__main__":
    sys.exit(main())
