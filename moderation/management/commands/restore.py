import signal
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from moderation import webhooks
from moderation.operations import startup
from moderation.operations.backup import restoring


class Command(BaseCommand):
    help = "Loads a backup into an empty site that is not running, on any database and storage."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="what `backup` wrote")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the videos stored so far are removed.
        with startup.checked():
            videos = restoring.restore(file)
        self.stdout.write(f"Restored the site. Videos: {videos}.")
        if paused := webhooks.paused_by_restore():
            self.stdout.write(
                f"Its webhooks are paused, so that a trial sends nothing: {', '.join(map(str, paused))}.\n"
                "If this site replaces the original, make them active under API > Webhooks. "
                "The platform then gets every video's report again."
            )
