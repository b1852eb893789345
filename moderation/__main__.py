"""Captionwatch finds forbidden words in text burned into videos.

Commands, each with its own --help:
  serve           Run the site, Redis and the workers (the default)
  worker          Run workers alone, as on another machine
  add             Queue the videos in a folder of this machine
  import-list     Add a keyword list from a text, CSV, JSON or xlsx file
  token           Print a new API token
  make-admin      Make a user an admin, or add a new admin
  changepassword  Set a user's password
  unlock          Lift a login lockout
  backup          Write the database, the media and the secret key to one file
  restore         Load a backup into an empty site
  extract         Read the captions of videos into JSON, SRT or VTT files
  match           Match lines of standard input against a keyword list
  stages          Draw each stage of a paper's method for one frame
  test            Run the linters and the tests; --full runs all (./run only)
"""

import os
import sys
from importlib import import_module

# These need no database, and start sooner without Django.
LIBRARY_COMMANDS = {
    "extract": "captions.cli.extract",
    "match": "captions.cli.match",
    "stages": "captions.cli.stages",
}


def main() -> int:
    arguments = sys.argv[1:]
    if arguments in (["help"], ["--help"], ["-h"]):
        print(__doc__, end="")
        return 0
    if not arguments or arguments[0].startswith("-"):
        arguments.insert(0, "serve")
    command, *options = arguments
    if command == "test":
        print("The tests run in a checkout, with ./run test.", file=sys.stderr)
        return 1
    if command in LIBRARY_COMMANDS:
        return int(import_module(LIBRARY_COMMANDS[command]).main(options))

    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "moderation.settings"
    try:
        django.setup()  # Django's own command line would answer a bad setting with "Unknown command".
    except ImproperlyConfigured as error:
        print(error, file=sys.stderr)
        return 1
    execute_from_command_line(["captionwatch", command.replace("-", "_"), *options])
    return 0


if __name__ == "__main__":
    sys.exit(main())
