"""What holds for every page."""

from collections.abc import Callable
from functools import cache
from urllib.parse import unquote
from zoneinfo import available_timezones

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from moderation.access.receiving.bodies import is_storable

Handler = Callable[[HttpRequest], HttpResponse]
_zones = cache(available_timezones)
POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


def any_host_inside(respond: Handler) -> Handler:
    """Lets a probe address a machine directly. These answers hold no link, so the name does not matter."""

    def handle(request: HttpRequest) -> HttpResponse:
        if request.path in settings.INSIDE_PATHS:
            request.META["HTTP_HOST"] = "localhost"
        return respond(request)

    return handle


def plain_cookies(respond: Handler) -> Handler:
    """Drops a cookie that is not storable. PostgreSQL would refuse to look for such a session."""

    def handle(request: HttpRequest) -> HttpResponse:
        request.COOKIES = {name: value for name, value in request.COOKIES.items() if is_storable(value)}
        return respond(request)

    return handle


def page_policy(respond: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response.setdefault("Content-Security-Policy", POLICY)
        # Else the back button would show a video as it was before its decision, even after signing out.
        response.setdefault("Cache-Control", "no-store")
        return response

    return handle


def viewer_time_zone(respond: Handler) -> Handler:
    """Shows times in the zone that site.js puts in a cookie."""

    def handle(request: HttpRequest) -> HttpResponse:
        zone = unquote(request.COOKIES.get("zone", ""))
        with timezone.override(zone if zone in _zones() else None):
            return respond(request)

    return handle
