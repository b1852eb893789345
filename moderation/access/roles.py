"""Who may call each URL, and how much they may send to it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from moderation.access import bodies
from moderation.access.problems import Problem, explain
from moderation.models import Role, User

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
        if request.resolver_match and request.resolver_match.namespace == "api":
            return None  # api/auth.py does the same for tokens.
        role = getattr(view, "role", Role.ADMIN)
        if role is not None:
            if not isinstance(request.user, User):
                return redirect_to_login(request.get_full_path() if request.method == "GET" else "/")
            if request.user.role < role:
                raise PermissionDenied
        try:
            bodies.receive(request, getattr(view, "max_bytes", 0))
        except Problem as problem:
            return self.process_exception(request, problem)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if problem := explain(error):
            return HttpResponse(problem.detail, status=problem.status, content_type="text/plain; charset=utf-8")
        return None
