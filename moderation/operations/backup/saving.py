"""Writes a backup while the site runs. It changes nothing in the site, and needs no space in the data folder."""

import fcntl
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from moderation import storage
from moderation.models import Video
from moderation.operations import startup
from moderation.operations.backup import archive, tables
from moderation.storage.disk import sync

VIDEOS_A_QUERY = 1000


class BackupCounts(NamedTuple):
    videos: int
    lost: int  # Videos whose file the site itself lacks.


def save(path: Path) -> BackupCounts:
    _allow_full_disk()
    startup.check_site_exists()
    startup.check_videos_are_stored()
    part = path.with_name(f"{path.name}.part")
    try:
        part.touch()  # One that a killed backup has left is used again.
        with part.open("r+b") as tar:
            try:
                fcntl.flock(tar, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise CommandError(f"Another backup is being written to {path}.") from None
            try:
                tar.truncate()
                with _file_index(path.with_name(f"{path.name}.index")) as index:
                    summary = _write(tar, index)
                tar.flush()
                sync(part)
                part.replace(path)
                sync(path.parent)
            finally:
                part.unlink(missing_ok=True)
    except (OSError, sqlite3.Error) as error:
        raise CommandError(f"The backup {path} could not be written: {error}") from None
    return summary


def _allow_full_disk() -> None:
    """Unless the site is running, SQLite must create a file for shared memory, which fails on a full disk.

    In exclusive mode it needs none. The site then cannot start until the backup ends.
    """
    if connection.vendor != "sqlite":
        return
    try:
        # Not Django's connection, which would keep its lock on the database after the failure.
        with closing(sqlite3.connect(settings.SQLITE_FILE)) as trial:
            trial.execute("PRAGMA user_version")
    except sqlite3.Error as error:  # Django's connection meets any other error again, and reports it.
        if error.sqlite_errorcode == sqlite3.SQLITE_IOERR_SHMSIZE:
            connection.settings_dict["OPTIONS"]["init_command"] = "PRAGMA locking_mode=EXCLUSIVE"


@contextmanager
def _file_index(path: Path) -> Iterator[sqlite3.Connection]:
    """A temporary table of the files that were tried so far. A million names would take too much memory."""
    path.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?nolock=1", uri=True)) as index:
            index.executescript("PRAGMA journal_mode = OFF; CREATE TABLE tried (name TEXT PRIMARY KEY, copied)")
            yield index
    finally:
        path.unlink(missing_ok=True)


def _write(tar: IO[bytes], index: sqlite3.Connection) -> BackupCounts:
    """The files come first, which takes long. Then a snapshot of the database has only the newest left to copy."""
    _copy_videos(tar, index)
    while True:
        with _snapshot():
            # If a video was deleted since the snapshot began, the next snapshot will not have it.
            if summary := _copy_videos(tar, index):
                _write_database(tar)
                archive.finish(tar)
                return summary


def _copy_videos(tar: IO[bytes], index: sqlite3.Connection) -> BackupCounts | None:
    """Copies the files that the backup lacks. Gives None if one of them is missing for the first time."""
    videos = lost = last = 0
    newly_missing = False
    while page := list(Video.objects.filter(pk__gt=last).order_by("pk").values_list("pk", "file")[:VIDEOS_A_QUERY]):
        last = page[-1][0]
        videos += len(page)
        for _, name in page:
            earlier = index.execute("SELECT copied FROM tried WHERE name = ?", [name]).fetchone()
            if not name or (earlier and earlier[0]):  # A video that is not fetched yet has no file.
                continue
            copied = _copy(tar, name)
            index.execute("REPLACE INTO tried VALUES (?, ?)", [name, copied])
            if not copied:
                lost += 1
                newly_missing |= earlier is None
    return None if newly_missing else BackupCounts(videos, lost)


def _copy(tar: IO[bytes], name: str) -> bool:
    try:
        with storage.open(name) as file:
            archive.add(tar, archive.MEDIA + name, file)
    except FileNotFoundError:
        return False
    return True


@contextmanager
def _snapshot() -> Iterator[None]:
    """Reads see the database as it was at the first of them, and block no writer."""
    connection.cursor().execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
    try:
        with startup.long_transaction():
            yield
    finally:
        connection.cursor().execute("ROLLBACK")


def _write_database(tar: IO[bytes]) -> None:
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
