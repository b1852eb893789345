"""Captionwatch finds forbidden words in text burned into videos.

Commands, each with its own --help:
  serve           Run the site, Redis and the workers (the default)
  extract         Read the captions of videos into JSON, SRT or VTT files
  match           Match lines of standard input against a keyword list
  import-list     Add a keyword list from a text, CSV, JSON or xlsx file
  changepassword  Set a user's password
  test            Run the linters and the tests (./run only)
"""

import os
import sys
from importlib import import_module

# These need no database, and start sooner without Django.
LIBRARY_COMMANDS = {"extract": "captions.extract", "match": "captions.matching.command"}


def main() -> int:
    arguments = sys.argv[1:]
    if arguments in (["help"], ["--help"], ["-h"]):
        print(__doc__, end="")
        return 0
    if not arguments or arguments[0].startswith("-"):
        arguments.insert(0, "serve")
    command, *options = arguments
    if command in LIBRARY_COMMANDS:
        return int(import_module(LIBRARY_COMMANDS[command]).main(options))

    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "moderation.settings"
    execute_from_command_line([sys.argv[0], command.replace("-", "_"), *options])
    return 0


if __name__ == "__main__":
    sys.exit(main())
