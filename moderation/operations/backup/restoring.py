"""Loads a backup into an empty site, in one transaction: a failure or a kill leaves the site empty."""

import json
import logging
import os
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from moderation import storage
from moderation.models import AllowedPhrase, AuditEntry, KeywordList, Preview, User, Video
from moderation.operations import startup
from moderation.operations.backup import archive, tables
from moderation.services import search
from moderation.storage.disk import sync
from moderation.webhooks import resync

logger = logging.getLogger(__name__)

ELSEWHERE = "Restore into a new data folder (CAPTIONWATCH_DATA), and a new database and bucket if it uses those."


def restore(path: Path) -> int:
    """Returns the number of videos."""
    manifest = _manifest(path)
    with _site_stopped(), startup.setup_lock():
        started = bool(startup.applied_migrations())
        _check_empty(manifest)
        storage.write(startup.RESTORING, b"")
        storage.delete_folder("videos")  # What a restore that was killed has left.
        if started:
            storage.delete(startup.marker_file())  # So that the empty site cannot start after a killed restore.
        # SQLite changes a schema within a transaction only if its foreign keys were switched off before.
        with connection.constraint_checks_disabled(), transaction.atomic(), startup.long_transaction():
            try:
                _load_database(path, manifest)
                resync.after_restore()
                _load_videos(path)
                _load_secret_key(manifest["secret_key"])
                storage.write(startup.marker_file(), b"")
            except BaseException:
                with suppress(OSError):
                    storage.delete_folder("videos")
                    storage.delete(startup.RESTORING)
                raise
    startup.prepare()
    return Video.objects.count()


def restore_in_place() -> int:
    """For a site whose data another tool has restored. Returns the number of videos."""
    with _site_stopped():
        startup.check_site_exists()
        startup.prepare()
        resync.after_restore()
    return Video.objects.count()


def _manifest(path: Path) -> archive.Manifest:
    manifest: archive.Manifest | None = None
    with suppress(tarfile.TarError):
        for member in archive.members(path, archive.MANIFEST):
            manifest = json.loads(member.read())
    if not manifest:
        raise CommandError(f"{path} is not a backup of Captionwatch, or it is damaged or cut short.")
    known = MigrationLoader(None).graph.nodes
    if manifest["format"] > archive.FORMAT or any((app, name) not in known for app, name in manifest["migrations"]):
        raise CommandError("A later release of Captionwatch made this backup. Upgrade, and then restore it.")
    manifest["migrations"] = [(app, name) for app, name in manifest["migrations"]]
    return manifest


@contextmanager
def _site_stopped() -> Iterator[None]:
    running = "Captionwatch is running on this site. Stop it and its workers first."
    with startup.exclusive(running):
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                # A running site makes a query every few seconds. A pooler keeps idle connections after it has stopped.
                cursor.execute(
                    "SELECT FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() "
                    "AND application_name = current_setting('application_name') "
                    "AND (state <> 'idle' OR state_change > now() - interval '1 minute')"
                )
                if cursor.rowcount:
                    raise CommandError(running)
        yield


def _check_empty(manifest: archive.Manifest) -> None:
    present = connection.introspection.table_names()
    for model in (User, Video, KeywordList, AllowedPhrase, AuditEntry):
        if model._meta.db_table in present and model._base_manager.exists():
            raise CommandError(f"This site is not empty, so nothing was changed. {ELSEWHERE}")
    if any(storage.files("videos")) and not storage.exists(startup.RESTORING):
        raise CommandError(f"{startup.media_place()} holds videos already, so nothing was changed. {ELSEWHERE}")
    if settings.DATABASE_URL and settings.SQLITE_FILE.exists() and manifest["secret_key"] != settings.SECRET_KEY:
        raise CommandError(f"{settings.DATA_DIR} holds another site, so nothing was changed. {ELSEWHERE}")


def _tables() -> list[str]:
    """Ours in the database, also those that only an earlier release has. The search index precedes its parts."""
    known = {"django_migrations", *(model._meta.db_table for model in apps.get_models(include_auto_created=True))}
    present = connection.introspection.table_names()
    return sorted(table for table in present if table in known or table.startswith("moderation_"))


def _load_database(path: Path, manifest: archive.Manifest) -> None:
    """Builds the schema of the backup's release, fills it, and migrates it as an upgrade would."""
    with connection.cursor() as cursor:
        for table in _tables():
            cursor.execute(f"DROP TABLE IF EXISTS {table}{' CASCADE' if connection.vendor == 'postgresql' else ''}")
    executor = MigrationExecutor(connection)
    # The latest of each app, which the others lead to.
    executor.migrate(list(dict(sorted(manifest["migrations"])).items()))

    connection.check_constraints()  # This also makes PostgreSQL defer later checks, so tables load in any order.
    models = tables.models_at(manifest["migrations"])
    with connection.cursor() as cursor:
        for table in models:
            cursor.execute(f"DELETE FROM {table}")  # The rows that migrations make are in the backup too.
    for member in archive.members(path, archive.TABLES):
        tables.load(models[PurePosixPath(member.name).parts[0]], member.read())
    for table, last in manifest["last_ids"].items():
        tables.set_last_id(table, last)
    connection.check_constraints()

    executor = MigrationExecutor(connection)
    with startup.keeping_last_ids():
        for step, _ in executor.migration_plan(executor.loader.graph.leaf_nodes()):
            MigrationExecutor(connection).migrate([(step.app_label, step.name)])
            connection.check_constraints()  # PostgreSQL alters no table that has checks pending.
    search.rebuild()
    Preview.objects.all().delete()
    if connection.vendor == "postgresql":
        connection.cursor().execute(f"ANALYZE {', '.join(_tables())}")


def _load_videos(path: Path) -> None:
    for member in archive.members(path, archive.MEDIA):
        # A video that was deleted while the backup ran has its file in it, but no row.
        if Video.objects.filter(uid=PurePosixPath(member.name).parent.name, file=member.name).exists():
            with storage.draft() as draft:
                with draft.open("wb") as file:
                    member.copy_to(file)
                storage.put(member.name, draft)


def _load_secret_key(key: str) -> None:
    with storage.draft() as draft:
        draft.write_text(f"{key}\n")
        sync(draft)
        draft.replace(settings.SECRET_KEY_FILE)
    if os.environ.get("CAPTIONWATCH_SECRET_KEY", key) not in (key, ""):
        logger.warning(
            "Everyone must sign in again, unless CAPTIONWATCH_SECRET_KEY is set to the key in %s",
            settings.SECRET_KEY_FILE,
        )
