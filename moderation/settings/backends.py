"""Where things are kept: the database, Redis and the media. docs/scaling.md says how to move each."""

import hashlib
import re
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from django.db.backends.signals import connection_created

from moderation.settings.base import DATA_DIR, SECRET_KEY, env
from moderation.settings.work import QUEUES

CONNECT_SECONDS = 5  # A server that is up answers in milliseconds.


def _url(variable: str, *schemes: str, example: str) -> str:
    """The error leaves the value out, as it may hold a password."""
    url: str = env.str(variable, default="")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in schemes and parts.port != 0 and (parts.hostname or parts.path.strip("/"))
    except ValueError:
        valid = False
    if url and not valid:
        raise ImproperlyConfigured(f"{variable} must look like {example}, with any / ? # or @ in a password %-encoded.")
    return url


def _configure_session(connection: Any, **signal: Any) -> None:
    """Not through the startup parameter `options`, which PgBouncer refuses.

    The timeout releases the locks of a machine that has frozen. JIT compilation takes longer than our queries run.
    """
    with connection.cursor() as cursor:
        cursor.execute("SET idle_in_transaction_session_timeout = '60s'; SET jit = off")


DATABASE_URL = _url("DATABASE_URL", "postgres", "postgresql", example="postgres://USER:PASSWORD@HOST:5432/NAME")
SQLITE_FILE = DATA_DIR / "captionwatch.sqlite3"
_database: dict[str, Any]
if DATABASE_URL:
    _database = {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True} | env.db_url_config(DATABASE_URL)
    if not _database["NAME"]:
        raise ImproperlyConfigured("DATABASE_URL must end with the name of a database.")
    _options = {
        "application_name": "captionwatch",
        "connect_timeout": CONNECT_SECONDS,
        # So that we notice a server that has stopped answering.
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "tcp_user_timeout": 30_000,
    }
    _database["OPTIONS"] = _options | _database.get("OPTIONS", {})
    connection_created.connect(_configure_session)
else:
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": SQLITE_FILE,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 120,  # Seconds. Writers wait behind the import of the largest list.
            "init_command": "PRAGMA journal_mode=WAL",
        },
    }
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Without it, `serve` starts a Redis of its own, on the socket.
REDIS_URL = _url("REDIS_URL", "redis", "rediss", "unix", example="redis://:PASSWORD@HOST:6379/0")
REDIS_SOCKET = DATA_DIR / "redis.sock"
if len(bytes(REDIS_SOCKET)) > 100:  # The system's limit on a socket's path is 104 or 108 bytes.
    _name = hashlib.sha256(SECRET_KEY.encode() + bytes(DATA_DIR)).hexdigest()[:16]
    REDIS_SOCKET = Path(tempfile.gettempdir(), f"captionwatch-{_name}.sock")
_redis = {"URL": REDIS_URL} if REDIS_URL else {"UNIX_SOCKET_PATH": str(REDIS_SOCKET)}
RQ_QUEUES = {name: _redis | {"DB": 0} for name in QUEUES}  # A number in the URL wins over DB.

# boto3 finds the keys and the region in its usual places, such as AWS_ACCESS_KEY_ID.
S3_BUCKET: str = env.str("CAPTIONWATCH_S3_BUCKET", default="")
_endpoint = _url("CAPTIONWATCH_S3_ENDPOINT", "http", "https", example="https://HOST:PORT")
if S3_BUCKET and not re.fullmatch(r"[a-z0-9][a-z0-9.-]+[a-z0-9]", S3_BUCKET):
    raise ImproperlyConfigured("CAPTIONWATCH_S3_BUCKET must be a bucket's bare name, such as captionwatch-media.")
if _endpoint and not S3_BUCKET:
    raise ImproperlyConfigured("CAPTIONWATCH_S3_ENDPOINT is set, but CAPTIONWATCH_S3_BUCKET is not.")
_addressing = env.str("CAPTIONWATCH_S3_ADDRESSING", default="")
if _addressing not in ("", "path", "virtual"):
    raise ImproperlyConfigured("CAPTIONWATCH_S3_ADDRESSING must be path or virtual.")
STORAGES = {
    "default": (
        {
            "BACKEND": "moderation.storage.bucket.Bucket",
            "OPTIONS": {"bucket_name": S3_BUCKET, "endpoint_url": _endpoint or None, "addressing": _addressing or None},
        }
        if S3_BUCKET
        else {"BACKEND": "moderation.storage.disk.Disk"}
    ),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
MEDIA_ROOT = DATA_DIR / "media"
# Beside the media, so that storing an upload is a rename.
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "incoming"
FILE_UPLOAD_TEMP_DIR.mkdir(exist_ok=True)
FILE_UPLOAD_HANDLERS = ["moderation.storage.drafts.UploadHandler"]
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
