"""What holds for every page."""

from collections.abc import Callable
from functools import cache
from urllib.parse import unquote
from zoneinfo import available_timezones

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

Handler = Callable[[HttpRequest], HttpResponse]
_zones = cache(available_timezones)


def page_policy(respond: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        response = respond(request)
        response["Content-Security-Policy"] = "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"
        # Else the back button would show a clip as it was before its decision, even after signing out.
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
