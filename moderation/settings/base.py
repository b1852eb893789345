"""The data folder, the secret key and the log."""

import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import environ
import platformdirs

env = environ.Env()

DATA_DIR = Path(env("CAPTIONWATCH_DATA", default="") or platformdirs.user_data_dir("captionwatch")).absolute()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)


def _secret_key(path: Path) -> str:
    if not path.exists():
        # Linking a finished file means that two first starts agree on one key, and a crash leaves no empty one.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            print(secrets.token_urlsafe(50), file=draft, flush=True)
            path.hardlink_to(draft.name)
    return path.read_text().strip()


SECRET_KEY = _secret_key(DATA_DIR / "secret-key")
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
