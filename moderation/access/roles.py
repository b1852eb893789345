"""Who may call each URL, and how much they may send to it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from moderation.access.problems import Problem, explain
from moderation.access.receiving import bodies
from moderation.models import Role, User
from moderation.storage import reserve

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request that has passed the check of its role."""

    user: User


def allow(role: Role | None, view: View, max_bytes: int = 0) -> View:
    """Opens a view to a role and those above it, or with None to everyone. `max_bytes` is room for a file."""

    @wraps(view)
    def guarded(*args: Any, **kwargs: Any) -> HttpResponseBase:
        return view(*args, **kwargs)

    guarded.__dict__.update(role=role, max_bytes=max_bytes)
    return guarded


class AccessMiddleware(MiddlewareMixin):
    """Enforces `allow` before the request's body is read. A view that forgot it is for admins alone."""

    def process_view(self, request: HttpRequest, view: View, *arguments: object) -> HttpResponse | None:
        in_api = request.resolver_match and request.resolver_match.namespace == "api"
        if in_api and getattr(view, "csrf_exempt", False):
            return None  # api/auth.py does the same for tokens. The API's other views, such as its schema, are public.
        role = None if in_api else getattr(view, "role", Role.ADMIN)
        try:
            if role is not None:
                if not isinstance(request.user, User):
                    return _signed_out(request)
                if request.user.role < role:
                    raise PermissionDenied
                if not _from_script(request):  # Opening a page can write a claim, the session and pictures.
                    reserve.make_room()
            bodies.receive(request, getattr(view, "max_bytes", 0))
        except Exception as error:
            if response := self.process_exception(request, error):
                return response
            raise
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, PermissionDenied) and _from_script(request):
            error = Problem(403, "forbidden", _("Your role does not allow this. An admin can change your role."))
        problem = explain(error)
        return _as_text(problem) if problem else None


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Gives a script a fresh token to try again with. A browser lets no other site's script read it."""
    if not _from_script(request):
        return render(request, "403_csrf.html", status=403)
    if reason.startswith(("Origin", "Referer")):
        return _as_text(Problem(403, "forbidden", _("The request came from another address than the site's own.")))
    response = _as_text(Problem(403, "stale_token", _("The page is too old. Reload it and try again.")))
    response["X-CSRF-Token"] = get_token(request)
    return response


def _from_script(request: HttpRequest) -> bool:
    """A script cannot use a redirect or an error page. It gets a sentence, and a code in the header X-Error."""
    # Android's WebView sends this header with every request, with the name of its app as the value.
    return request.headers.get("X-Requested-With") in ("fetch", "XMLHttpRequest")


def _signed_out(request: HttpRequest) -> HttpResponse:
    if _from_script(request):
        return _as_text(Problem(401, "signed_out", _("Your session has ended. Sign in again.")))
    return redirect_to_login(request.get_full_path() if request.method == "GET" else "/")


def _as_text(problem: Problem) -> HttpResponse:
    return HttpResponse(problem.detail, "text/plain; charset=utf-8", problem.status, headers={"X-Error": problem.code})
