import os
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from captions import VideoError
from moderation.models import Batch, Role, Upload, User
from moderation.operations import startup
from moderation.services.uploads import intake


def _visible(names: list[str]) -> list[str]:
    """Hidden files are the system's, or are still being copied."""
    return sorted(name for name in names if not name.startswith(".") and not intake.SYSTEM_FILE.search(name))


class Command(BaseCommand):
    help = "Queues every video in a folder and below it. The files stay as they are. A rerun adds only new ones."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument("--account", default="", type=intake.tidy_name, help="who posted the videos")

    def handle(self, *args: Any, folder: Path, account: str, **options: Any) -> None:
        if not folder.is_dir():
            raise CommandError(f"{folder} is not a folder.")
        startup.prepare()
        self.folder, self.account, self.counts = folder.resolve(), account, Counter[str]()
        self.batch: Batch | None = None
        try:
            with startup.checked():
                program = {"is_program": True, "role": Role.ADMIN}
                self.sender = User.objects.get_or_create(username="Command line", defaults=program)[0]
                for path in self.files():
                    self.add(path, str(path.relative_to(self.folder)))
        finally:
            self.stdout.write(", ".join(f"{self.counts[k]} {k}" for k in ("queued", "added before", "refused")) + ".")
        if self.counts["refused"]:
            raise SystemExit(1)

    def files(self) -> Iterator[Path]:
        """Leaves out the data folder, which holds our own copies."""
        for parent, folders, names in os.walk(self.folder, onerror=lambda e: self.refuse(e.filename, e.strerror)):
            folders[:] = [name for name in _visible(folders) if Path(parent, name) != settings.DATA_DIR.resolve()]
            for link in (Path(parent, name) for name in folders if Path(parent, name).is_symlink()):
                self.refuse(link, "A link to a folder is not followed. Add that folder itself.")
            yield from (Path(parent, name) for name in _visible(names))

    def add(self, path: Path, name: str) -> None:
        try:
            if not path.is_file():
                raise VideoError("This is not a regular file.")
            intake.check_size(path.stat().st_size)
            sha256 = intake.digest(path)
        except (VideoError, OSError) as error:
            return self.refuse(path, getattr(error, "strerror", error))
        fields = {"name": intake.tidy_name(name), "account": self.account}
        if Upload.objects.filter(video__sha256=sha256, batch__sender=self.sender, **fields).exists():
            self.counts["added before"] += 1
            return None
        if not self.batch or self.batch.full:
            self.batch = self.sender.batches.create(name=intake.tidy_name(str(self.folder)))
        with intake.copy_of(path) as copy:
            upload = intake.accept(Upload(batch=self.batch, **fields), copy)
        if upload.refusal:
            return self.refuse(path, upload.refusal)
        self.counts["queued"] += 1
        return None

    def refuse(self, path: object, reason: object) -> None:
        self.counts["refused"] += 1
        self.stderr.write(f"{intake.tidy_name(str(path))}: {reason}")
