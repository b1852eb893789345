"""Who may call each URL, and how much they may send to it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.defaultfilters import filesizeformat
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from moderation.models import Role, User

View = Callable[..., HttpResponseBase]
FORM_BYTES = 2**20  # Ample for any form without a file.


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
        role, max_bytes = getattr(view, "role", Role.ADMIN), getattr(view, "max_bytes", 0)
        if role is not None:
            if not isinstance(request.user, User):
                return redirect_to_login(request.get_full_path() if request.method == "GET" else "/")
            if request.user.role < role:
                raise PermissionDenied
        if int(request.META.get("CONTENT_LENGTH") or 0) > max_bytes + FORM_BYTES:
            message = _("Larger than the limit of %(size)s.") % {"size": filesizeformat(max_bytes or FORM_BYTES)}
            return HttpResponse(message, status=413, content_type="text/plain; charset=utf-8")
        return None
