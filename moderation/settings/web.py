"""Django's settings, fed by the environment. docs/running.md lists the variables."""

import hashlib
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import environ
import platformdirs

from captions.cores import usable_cores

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
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]

SCAN_WORKERS: int = env.int("CAPTIONWATCH_WORKERS", default=usable_cores())
MAX_UPLOAD_BYTES: int = env.int("CAPTIONWATCH_MAX_UPLOAD_BYTES", default=8 * 2**30)

INSTALLED_APPS = [
    "moderation",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_filters",
    "django_htmx",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "moderation.middleware.page_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "moderation.middleware.viewer_time_zone",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "moderation.access.AccessMiddleware",  # Before the CSRF check, which reads the whole body.
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
ROOT_URLCONF = "moderation.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "moderation.status.context",
            ],
            "builtins": ["django.templatetags.i18n", "django.templatetags.static", "moderation.templatetags.display"],
        },
    }
]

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
RQ_QUEUES = {
    name: {"UNIX_SOCKET_PATH": str(REDIS_SOCKET), "DB": 0} for name in ("scans", "matching", "pictures", "previews")
}
RQ = {"COMMIT_MODE": "auto"}

MEDIA_ROOT = DATA_DIR / "media"
# Beside the media, so that storing an upload is a rename.
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "incoming"
FILE_UPLOAD_TEMP_DIR.mkdir(exist_ok=True)
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
DATA_UPLOAD_MAX_MEMORY_SIZE = None  # Each URL has its own limit: see access.py.

STATIC_URL = "static/"
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "moderation.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
# Browsers share cookies between all ports of a host, so Django's own names would clash with other local sites.
SESSION_COOKIE_NAME = "captionwatch_session"
CSRF_COOKIE_NAME = "captionwatch_csrf"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文"), ("ko", "한국어")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
TIME_ZONE = "UTC"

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
