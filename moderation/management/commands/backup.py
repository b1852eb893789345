from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.utils import timezone

from moderation.operations import startup
from moderation.operations.backup import saving


class Command(BaseCommand):
    help = "Writes the database, the videos and the secret key to one file, while the site runs or not."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        hint = "a new file, or a folder for captionwatch-DATE-TIME.tar (default: the current one)"
        parser.add_argument("file", type=Path, nargs="?", default=Path(), help=hint)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with startup.checked(), startup.interruptible("The backup was stopped, and no file was written."):
            if file.is_dir():
                file /= f"captionwatch-{timezone.now():%Y%m%d-%H%M%S}.tar"
            if file.exists():
                raise CommandError(f"{file} exists already. Choose another name.")
            summary = saving.save(file)
        if summary.lost:
            self.stderr.write(f"Videos whose file the site has lost, and which the backup lacks too: {summary.lost}.")
        self.stdout.write(f"Backed up the site to {file}. Videos: {summary.videos}.")
