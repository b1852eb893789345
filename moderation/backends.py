"""Sees that the database, Redis and the media are there and belong together, before a command relies on them."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from redis import RedisError

from moderation import storage
from moderation.jobs import redis
from moderation.models import Video

SETUP_LOCK = 0x63617077  # Any number that no other program takes for an advisory lock in our database.
JOIN_SECONDS = 15  # Time for a site that starts together with a worker to set itself up.
SAME_SETTINGS = "A worker needs the site's DATABASE_URL, REDIS_URL and CAPTIONWATCH_S3_BUCKET, or its data folder."


@contextmanager
def checked() -> Iterator[None]:
    """Turns a backend's failure into a message that names it."""
    try:
        yield
    except DatabaseError as error:
        where = "DATABASE_URL" if settings.DATABASE_URL else settings.DATABASES["default"]["NAME"]
        raise CommandError(f"The database ({where}) cannot be used: {error}") from None
    except RedisError as error:
        raise CommandError(
            f"Redis ({'REDIS_URL' if settings.REDIS_URL else 'REDIS_URL is not set'}) does not answer: {error}"
        ) from None
    except OSError as error:
        raise CommandError(str(error)) from None


@contextmanager
def setup_lock() -> Iterator[None]:
    """Lets one process at a time, of all machines, change the schema or restore."""
    with (settings.DATA_DIR / "setup.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if connection.vendor == "sqlite":
            yield
            return
        with connection.cursor() as cursor:
            cursor.execute("SELECT current_setting('server_encoding'), pg_advisory_lock(%s)", [SETUP_LOCK])
            try:
                if (encoding := cursor.fetchone()[0]) != "UTF8":
                    raise CommandError(f"The database's encoding is {encoding}. Create it with ENCODING 'UTF8'.")
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [SETUP_LOCK])


def _behind() -> bool:
    executor = MigrationExecutor(connection)
    loader = executor.loader
    if any(key[0] == "moderation" for key in loader.applied_migrations.keys() - loader.disk_migrations.keys()):
        raise CommandError("The database belongs to a later release of Captionwatch. Upgrade this machine too.")
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))


def _mark() -> str:
    """A file whose presence says that the storage goes with this database, named for when the database was made."""
    return f"sites/{MigrationRecorder(connection).migration_qs.earliest('pk').applied:%Y%m%d%H%M%S%f}"


def prepare() -> None:
    """Makes the database or brings it up to date, and refuses a storage that lacks its videos."""
    with checked(), setup_lock():
        if _behind():
            call_command("migrate", verbosity=0)
        if not storage.exists(_mark()):
            names = Video.objects.order_by("-pk").values_list("file", flat=True)[:10]
            if names and not any(map(storage.exists, names)):
                raise CommandError(
                    f"The site's videos are not in {settings.S3_BUCKET or settings.MEDIA_ROOT}. All machines need the "
                    "same CAPTIONWATCH_S3_BUCKET. To move a site's media, use backup and restore."
                )
            storage.write(_mark(), b"")


def join() -> None:
    """Refuses to work for a site whose videos this machine cannot reach, as it would fail each of them."""
    deadline = time.monotonic() + JOIN_SECONDS
    while True:
        try:
            with checked():
                if _behind():
                    raise CommandError(f"The database holds no site of this release. Start the site. {SAME_SETTINGS}")
                if not storage.exists(_mark()):
                    raise CommandError(f"This machine does not share the site's media. {SAME_SETTINGS}")
                redis().ping()
            return
        except CommandError:
            if time.monotonic() > deadline:
                raise
            connection.close()
            time.sleep(1)
