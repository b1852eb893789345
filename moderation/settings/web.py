"""Pages and logins."""

from pathlib import Path

# templates/ and static/ lie at the top of a checkout, and inside the package once it is installed.
_package = Path(__file__).parents[1]
_assets = _package if (_package / "templates").is_dir() else _package.parent

INSTALLED_APPS = [
    "moderation",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "django_filters",
    "django_htmx",
    "django_rq",
    "ninja",
]
MIDDLEWARE = [
    "moderation.access.middleware.any_host_inside",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "moderation.access.middleware.page_policy",
    "moderation.access.middleware.plain_cookies",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "moderation.access.middleware.viewer_time_zone",
    "moderation.api.errors.as_json",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "moderation.access.roles.AccessMiddleware",  # Before the CSRF check, which reads the whole body.
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "moderation.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "moderation.web.status.context",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "moderation.web.admin.audit",
                "moderation.web.display",
                "moderation.web.desk.posts",
            ],
        },
    }
]

# Each URL has its own limit: see bodies.py. This one is on what is held in memory, at most a pasted list.
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 1

STATIC_URL = "static/"
STATICFILES_DIRS = [_assets / "static"]
LOCALE_PATHS = [_package / "locale"]
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "moderation.User"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文"), ("ko", "한국어")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
TIME_ZONE = "UTC"
