"""Signing in, the first admin, and one's own password."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.views import LoginView, LogoutView
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _

from moderation.access.roles import Request
from moderation.models import Action, AuditEntry, Role, Site, User
from moderation.services import people
from moderation.web.forms.people import FirstAdminForm
from moderation.web.views import sso


def setup_token() -> str:
    return salted_hmac("first admin", "", algorithm="sha256").hexdigest()[:32]


@transaction.atomic
def setup(request: HttpRequest, token: str) -> HttpResponse:
    Site.lock()  # So that the link makes one admin, however many use it at once.
    if User.people.exists():
        return redirect("home")
    if not constant_time_compare(token, setup_token()):
        raise Http404
    form = FirstAdminForm(request.POST or None, instance=User(role=Role.ADMIN))
    if form.is_valid():
        user = form.save()
        AuditEntry.record(user, Action.CREATED_USER, user, role=user.role)
        login(request, user, "django.contrib.auth.backends.ModelBackend")
        return redirect("home")
    return render(request, "accounts/setup.html", {"form": form})


class Login(LoginView):
    template_name = "accounts/login.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        if settings.OIDC:
            problem = sso.PROBLEMS.get(self.request.GET.get("problem", ""))
            context["sso"] = {"name": settings.OIDC.name, "problem": problem}
        return super().get_context_data(**context, no_users=not User.people.exists())


class Logout(LogoutView):
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        used_sso = isinstance(request.user, User) and request.user.uses_sso
        response = super().post(request, *args, **kwargs)
        if used_sso:  # The provider's session goes on, and would let the next person at this computer in.
            request.session[sso.ASK_AGAIN] = True
        return response


def home(request: Request) -> HttpResponse:
    return redirect("queue" if request.user.moderates else "uploads")


def password(request: Request) -> HttpResponse:
    if request.user.uses_sso:
        messages.info(request, _("You have no password here. Change it at your sign-in provider."))
        return redirect("home")
    form = PasswordChangeForm(request.user, request.POST or None)
    if form.is_valid():
        people.save_password(request.user, form.save(commit=False))
        update_session_auth_hash(request, request.user)
        messages.success(request, _("The password is changed."))
        return redirect("home")
    return render(request, "form.html", {"form": form, "title": _("Change password")})
