"""Checks that the database, Redis and the media work and belong together, before a command relies on them."""

import fcntl
import logging
import signal
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import Error, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from redis import RedisError

from moderation import storage
from moderation.models import Video
from moderation.queues import redis

logger = logging.getLogger(__name__)

SETUP_LOCK = 0x63617077  # Any number that no other program takes for an advisory lock in our database.
JOIN_SECONDS = 15  # Time for a site that starts together with a worker to set itself up.
NO_IDLE_TIMEOUT = "SET LOCAL idle_in_transaction_session_timeout = 0"
NO_CURSORS = "DISABLE_SERVER_SIDE_CURSORS"  # Django's setting, which DATABASE_URL can give.
RESTORING = "sites/restoring"
SAME_SETTINGS = "A worker needs the site's DATABASE_URL, REDIS_URL and CAPTIONWATCH_S3_BUCKET, or its data folder."


@contextmanager
def checked() -> Iterator[None]:
    """Turns a backend's failure into a message that names it."""
    try:
        yield
    except Error as error:
        where = "DATABASE_URL" if settings.DATABASE_URL else settings.DATABASES["default"]["NAME"]
        raise CommandError(f"The database ({where}) cannot be used: {error}") from None
    except RedisError as error:
        raise CommandError(
            f"Redis ({'REDIS_URL' if settings.REDIS_URL else 'REDIS_URL is not set'}) does not answer: {error}"
        ) from None
    except OSError as error:
        raise CommandError(str(error)) from None


@contextmanager
def interruptible(message: str) -> Iterator[None]:
    """On Ctrl-C or SIGTERM, lets a command clean up, and ends it with the message."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        raise CommandError(message) from None


@contextmanager
def exclusive(refusal: str) -> Iterator[None]:
    """Lets one process at a time serve or restore the site in the data folder. Another ends with the `refusal`."""
    with (settings.DATA_DIR / "serve.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CommandError(refusal) from None
        yield


@contextmanager
def setup_lock() -> Iterator[None]:
    """Lets one process at a time, of all machines, change the schema or restore."""
    with (settings.DATA_DIR / "setup.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if connection.vendor == "sqlite":
            yield
            return
        # A transaction's lock on a second connection: behind a pooler, a session's lock could stay with another client.
        with closing(connection.copy()) as holder, holder.cursor() as cursor:
            own_backend = _backend_id(connection)
            cursor.execute("BEGIN")
            cursor.execute(NO_IDLE_TIMEOUT)
            # A pooler in transaction mode lends the server's idle process to the next client that needs one.
            shares_backends = _backend_id(holder) == own_backend or _backend_id(connection) != own_backend
            if shares_backends and not connection.settings_dict.get(NO_CURSORS):
                raise CommandError(
                    "DATABASE_URL leads to a pooler in transaction mode, where exports would break off. "
                    "Add ?disable_server_side_cursors=True to it, or use session mode."
                )
            cursor.execute("SELECT current_setting('server_encoding'), pg_advisory_xact_lock(%s)", [SETUP_LOCK])
            try:
                if (encoding := cursor.fetchone()[0]) != "UTF8":
                    raise CommandError(f"The database's encoding is {encoding}. Create it with ENCODING 'UTF8'.")
                yield
            finally:
                cursor.execute("ROLLBACK")


def _backend_id(database: BaseDatabaseWrapper) -> int:
    with database.cursor() as cursor:
        cursor.execute("SELECT pg_backend_pid()")
        return int(cursor.fetchone()[0])


@contextmanager
def long_transaction() -> Iterator[None]:
    """Use inside a transaction that reads whole tables, and stays open while videos are copied."""
    if connection.vendor == "postgresql":
        connection.cursor().execute(NO_IDLE_TIMEOUT)
    # Server-side cursors keep the memory constant, and within a transaction they work behind any pooler.
    disabled = connection.settings_dict.pop(NO_CURSORS, False)
    try:
        yield
    finally:
        connection.settings_dict[NO_CURSORS] = disabled


def applied_migrations() -> set[tuple[str, str]]:
    loader = MigrationLoader(connection)
    applied = set(loader.applied_migrations)
    apps = {app for app, _ in applied}
    if apps - loader.migrated_apps and "moderation" not in apps:
        raise CommandError("The database in DATABASE_URL belongs to another program. Give Captionwatch one of its own.")
    if any(app == "moderation" for app, _ in applied - loader.graph.nodes.keys()):
        raise CommandError("The database belongs to a later release of Captionwatch. Upgrade this machine too.")
    return applied


def check_site_exists() -> None:
    if not applied_migrations():
        raise CommandError(f"There is no site in {'DATABASE_URL' if settings.DATABASE_URL else settings.DATA_DIR}.")


def _needs_migration() -> bool:
    return not applied_migrations().issuperset(MigrationLoader(None).graph.nodes)


@contextmanager
def keeping_last_ids() -> Iterator[None]:
    """A migration that rebuilds an SQLite table resets its counter, so a deleted row's id would be given again."""
    counters = []
    if connection.vendor == "sqlite" and connection.introspection.table_names():
        counters = connection.cursor().execute("SELECT seq, name FROM sqlite_sequence").fetchall()
    yield
    for counter in counters:
        connection.cursor().execute("UPDATE sqlite_sequence SET seq = max(seq, %s) WHERE name = %s", counter)


def marker_file() -> str:
    """A file whose presence says that the storage goes with this database, named for when the database was made."""
    return f"sites/{MigrationRecorder(connection).migration_qs.earliest('pk').applied:%Y%m%d%H%M%S%f}"


def media_place() -> str:
    return f"The bucket {settings.S3_BUCKET}" if settings.S3_BUCKET else f"The folder {settings.MEDIA_ROOT}"


def check_videos_are_stored() -> None:
    """Tries the ten newest, so that one lost file is not taken for a wrong storage."""
    names = Video.objects.exclude(file="").order_by("-pk").values_list("file", flat=True)[:10]
    if not storage.exists(marker_file()) and names and not any(map(storage.exists, names)):
        advice = "Check CAPTIONWATCH_S3_BUCKET. A site's media is moved with backup and restore."
        raise CommandError(f"{media_place()} lacks this site's videos. {advice}")


def prepare() -> None:
    """Makes the database or brings it up to date, and refuses a storage that does not go with it."""
    with checked(), setup_lock():
        if _needs_migration():
            with keeping_last_ids():
                call_command("migrate", verbosity=0)
        check_videos_are_stored()
        if not storage.exists(marker_file()):
            if storage.exists(RESTORING):
                raise CommandError("A restore into this site was cut short. Run it again.")
            if settings.DATABASE_URL and settings.SQLITE_FILE.exists():
                logger.warning("This is a new site. Backup and restore move the one in %s.", settings.SQLITE_FILE)
            storage.write(marker_file(), b"")
        elif storage.exists(RESTORING):
            storage.delete(RESTORING)


def join() -> None:
    """Refuses to work for a site whose videos this machine cannot reach, as it would fail each of them."""
    deadline = time.monotonic() + JOIN_SECONDS
    while True:
        try:
            with checked(), setup_lock():
                if _needs_migration():
                    raise CommandError(f"The database holds no site of this release. Start the site. {SAME_SETTINGS}")
                if not storage.exists(marker_file()):
                    raise CommandError(f"This machine does not share the site's media. {SAME_SETTINGS}")
                redis().ping()
            return
        except CommandError:
            if time.monotonic() > deadline:
                raise
            connection.close()
            time.sleep(1)
