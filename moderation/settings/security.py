"""What guards the site. All that a public site needs follows from its address. docs/security.md explains."""

import re
from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlsplit

from moderation.settings.base import env
from moderation.settings.sso import read_provider

_public = urlsplit(env("CAPTIONWATCH_URL", default="").lower())
if any(_public) and (_public.scheme not in ("http", "https") or not _public.hostname or _public.path.strip("/")):
    raise SystemExit("CAPTIONWATCH_URL must be an address without a path, such as https://watch.example.com")
_https = _public.scheme == "https"
_netloc = _public.netloc.removesuffix(":443" if _https else ":80")  # Browsers leave these out of an origin.

PUBLIC_URL = f"{_public.scheme}://{_netloc}" if _netloc else ""
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if _public.hostname:
    ALLOWED_HOSTS.append(f"[{_public.hostname}]" if ":" in _public.hostname else _public.hostname)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []

# How many proxies of the operator's stand before the site. We speak no TLS, so HTTPS means at least one.
PROXIES: int = env.int("CAPTIONWATCH_PROXIES", default=int(_https))
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if _https else None
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = _https
SECURE_SSL_HOST = _netloc or None
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _https else 0
# Django's check asks for HSTS with includeSubDomains and preload. They bind other sites, and cannot be taken back.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# What probes and Prometheus ask of each machine, under whatever name they know it by.
INSIDE_PATHS = ("/healthz", "/metrics")
SECURE_REDIRECT_EXEMPT = [f"^{path[1:]}$" for path in INSIDE_PATHS]

# Browsers share cookies between all ports of a host, so Django's own names would clash with other local sites.
SESSION_COOKIE_NAME = "captionwatch_session"
CSRF_COOKIE_NAME = "captionwatch_csrf"
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "moderation.access.roles.csrf_failure"

OIDC = read_provider()
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
    "moderation.access.sso.Backend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
# By name and address together. By either alone, a stranger could lock out the admin, or a whole office.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_ENABLE_RETRY_AFTER_HEADER = True
AXES_DISABLE_ACCESS_LOG = True
AXES_SENSITIVE_PARAMETERS = ["username"]  # People type their password there. The address is logged.
AXES_CLIENT_IP_CALLABLE = "moderation.access.lockout.client_address"
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"

# The private hosts, addresses and networks that webhooks and fetches may reach.
WEBHOOK_PRIVATE = [entry.strip() for entry in env.list("CAPTIONWATCH_WEBHOOK_PRIVATE", default=[])]


def _host_and_port(entry: str) -> tuple[str, int | None]:
    with suppress(ValueError):
        parts = urlsplit(f"//{entry}")
        host = (parts.hostname or "").encode("idna").decode().rstrip(".")
        if parts.netloc == entry and "@" not in entry and re.fullmatch(r"(\*\.)?[\w.:-]+", host):
            return host, parts.port
    raise SystemExit("CAPTIONWATCH_FETCH_HOSTS must list hosts, such as cdn.example.com,*.example.net,10.0.0.5:9000")


# The hosts that videos may be fetched from, each with its port or with None for any.
FETCH_HOSTS = [_host_and_port(entry.strip()) for entry in env.list("CAPTIONWATCH_FETCH_HOSTS", default=[])]
