"""The data folder, the secret key and the log."""

import os
import secrets
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured

env = environ.Env()

DATA_DIR = Path(env("CAPTIONWATCH_DATA", default="") or platformdirs.user_data_dir("captionwatch")).absolute()
# The folder may also hold files that are not ours to change.
OWN_FILES = ("captionwatch.sqlite3*", "secret-key", "media", "incoming", "reserve", "redis.*", "*.lock")
NOT_THE_OWNER = 0o077
SHORTEST_SECRET_KEY = 50  # Characters, as Django's deployment check demands.


def _keep_private(path: Path) -> None:
    """Goes only into what is open, so a start costs the same however many videos there are."""
    with suppress(FileNotFoundError):  # SQLite's journal comes and goes.
        if not path.is_symlink() and (mode := path.stat().st_mode) & NOT_THE_OWNER:
            for child in path.iterdir() if path.is_dir() else ():
                _keep_private(child)
            path.chmod(mode & 0o700)


def _make_data_folder() -> None:
    os.umask(NOT_THE_OWNER)
    DATA_DIR.mkdir(parents=True, exist_ok=True)
    if DATA_DIR.stat().st_mode & stat.S_ISVTX:
        raise ImproperlyConfigured(f"All users share {DATA_DIR}. Set CAPTIONWATCH_DATA to a folder of its own.")
    DATA_DIR.chmod(0o700)
    for pattern in OWN_FILES:
        for path in DATA_DIR.glob(pattern):
            _keep_private(path)


def _secret_key(path: Path) -> str:
    if not path.exists():
        # Linking a finished file means that two first starts agree on one key, and a crash leaves no empty one.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            print(secrets.token_urlsafe(50), file=draft, flush=True)
            path.hardlink_to(draft.name)
    return path.read_text().strip()


SECRET_KEY_FILE = DATA_DIR / "secret-key"
try:
    _make_data_folder()
    # Not through `env`, which takes a value that starts with $ for the name of another variable.
    SECRET_KEY = os.environ.get("CAPTIONWATCH_SECRET_KEY") or _secret_key(SECRET_KEY_FILE)
except OSError as error:
    raise ImproperlyConfigured(f"The data folder (CAPTIONWATCH_DATA) cannot be used: {error}") from None
if os.environ.get("CAPTIONWATCH_SECRET_KEY") and len(SECRET_KEY) < SHORTEST_SECRET_KEY:
    raise ImproperlyConfigured(f"CAPTIONWATCH_SECRET_KEY needs at least {SHORTEST_SECRET_KEY} characters.")
DEBUG = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    # A health check that comes before the workers are up is no error.
    "filters": {
        "not_503": {
            "()": "django.utils.log.CallbackFilter",
            "callback": lambda record: getattr(record, "status_code", 0) != 503,
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["not_503"]}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"level": "ERROR"}},
}
