"""Writes a backup while the site goes on. Nothing waits for it, and it changes nothing, not even the schema."""

import fcntl
import json
import sqlite3
import tarfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from moderation import storage
from moderation.models import Video
from moderation.operations import startup
from moderation.operations.backup import archive, tables
from moderation.storage.disk import sync


class Summary(NamedTuple):
    videos: int
    lost: int  # Videos whose file the site itself lacks.


def save(path: Path) -> Summary:
    if not startup.applied_migrations():
        raise CommandError(f"There is no site in {'DATABASE_URL' if settings.DATABASE_URL else settings.DATA_DIR}.")
    startup.check_videos_are_stored()
    startup.allow_long_transactions()
    part = path.with_name(f"{path.name}.part")
    with part.open("ab") as file:  # One that a kill has left is taken over.
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CommandError(f"Another backup is being written to {path}.") from None
        try:
            file.truncate(file.seek(0))
            with tarfile.TarFile(mode="w", fileobj=file, copybufsize=2**20) as tar:
                summary = _write(tar)
            file.flush()
            sync(part)
            part.replace(path)
            sync(path.parent)
        finally:
            part.unlink(missing_ok=True)
    return summary


def _write(tar: tarfile.TarFile) -> Summary:
    """The files come first, which takes long. Then a snapshot of the database has only the newest left to copy."""
    with storage.draft() as path, closing(sqlite3.connect(f"{path.as_uri()}?nolock=1", uri=True)) as tried:
        tried.executescript("PRAGMA journal_mode = OFF; CREATE TABLE tried (name TEXT PRIMARY KEY, copied)")
        _copy_videos(tar, tried)
        while True:
            with _snapshot():
                # If a video has gone since the snapshot began, the next one will do without it.
                if summary := _copy_videos(tar, tried):
                    _write_database(tar)
                    return summary


def _copy_videos(tar: tarfile.TarFile, tried: sqlite3.Connection) -> Summary | None:
    """Copies the files that the backup lacks. Gives None if one of them is missed for the first time."""
    videos, lost, settled, last = 0, 0, True, 0
    while page := list(Video.objects.filter(pk__gt=last).order_by("pk").values_list("pk", "file")[:1000]):
        last = page[-1][0]
        for _, name in page:
            before = tried.execute("SELECT copied FROM tried WHERE name = ?", [name]).fetchone()
            copied = before == (1,) or _copy(tar, name)
            tried.execute("REPLACE INTO tried VALUES (?, ?)", [name, copied])
            videos, lost, settled = videos + 1, lost + (not copied), settled and (copied or before is not None)
    return Summary(videos, lost) if settled else None


def _copy(tar: tarfile.TarFile, name: str) -> bool:
    with ExitStack() as stack:
        try:
            file = stack.enter_context(stack.enter_context(storage.local_path(name)).open("rb"))
        except FileNotFoundError:
            return False
        archive.add(tar, archive.MEDIA + name, file)
        return True


@contextmanager
def _snapshot() -> Iterator[None]:
    """Reads see the database as it was at the first of them, and hold up no writer."""
    connection.cursor().execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
    try:
        yield
    finally:
        connection.cursor().execute("ROLLBACK")


def _write_database(tar: tarfile.TarFile) -> None:
    migrations = sorted(key for key in startup.applied_migrations() if key[0] in tables.APPS)
    models = tables.models_at(migrations)
    for table, model in models.items():
        for number, piece in enumerate(tables.dump(model)):
            archive.add(tar, f"{archive.TABLES}{table}/{number}.json.gz", piece)
    last_ids = {table: last for table, model in models.items() if (last := tables.last_id(model))}
    manifest = archive.Manifest(
        format=archive.FORMAT, secret_key=settings.SECRET_KEY, migrations=migrations, last_ids=last_ids
    )
    archive.add(tar, archive.MANIFEST, json.dumps(manifest).encode())
