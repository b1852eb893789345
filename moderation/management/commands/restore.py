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
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("file", type=Path, nargs="?", help="what `backup` wrote")
        meaning = "after another tool has restored the site: pause its webhooks, and raise its reports' versions"
        source.add_argument("--in-place", action="store_true", help=meaning)

    def handle(self, *args: Any, file: Path | None, **options: Any) -> None:
        with startup.checked(), startup.interruptible("The restore was stopped. Run it again."):
            videos = restoring.restore(file) if file else restoring.restore_in_place()
        self.stdout.write(f"Restored the site. Videos: {videos}.")
        if paused := webhooks.paused_by_restore():
            self.stdout.write(
                f"Its webhooks are paused, so that a trial sends nothing: {', '.join(map(str, paused))}.\n"
                "If this site replaces the original, make them active under API > Webhooks. "
                "The platform then gets every video's report again."
            )
