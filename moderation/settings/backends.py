"""Where things are kept: the database, Redis and the media."""

import hashlib
import tempfile
from pathlib import Path

from moderation.settings.base import DATA_DIR, SECRET_KEY
from moderation.settings.work import QUEUES

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "captionwatch.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 120,  # Seconds. Writers wait behind the import of the largest list.
            "init_command": "PRAGMA journal_mode=WAL",
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_SOCKET = DATA_DIR / "redis.sock"
if len(bytes(REDIS_SOCKET)) > 100:  # The system's limit on a socket's path is 104 or 108 bytes.
    _name = hashlib.sha256(SECRET_KEY.encode() + bytes(DATA_DIR)).hexdigest()[:16]
    REDIS_SOCKET = Path(tempfile.gettempdir(), f"captionwatch-{_name}.sock")
RQ_QUEUES = {name: {"UNIX_SOCKET_PATH": str(REDIS_SOCKET), "DB": 0} for name in QUEUES}
RQ = {"COMMIT_MODE": "auto"}

MEDIA_ROOT = DATA_DIR / "media"
# Beside the media, so that storing an upload is a rename.
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "incoming"
FILE_UPLOAD_TEMP_DIR.mkdir(exist_ok=True)
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
