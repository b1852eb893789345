"""The two steps of single sign-on. Each ends in a redirect, and the sign-in page shows what went wrong."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth import login, logout
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _

from moderation.access import sso
from moderation.models import User
from moderation.services import people
from moderation.settings.sso import Provider
from moderation.storage import reserve

# The site learns of a change at the provider only at a sign-in. This is a long shift.
SESSION_LENGTH = timedelta(hours=12)
# A session key. While it is set, the provider is told to ask who is at the computer.
ASK_AGAIN = "sso_ask_again"

PROBLEMS = {
    "unreachable": _("The sign-in provider does not answer. Try again later. Accounts with a password still work."),
    "invalid": _(
        "The sign-in provider's answer was not accepted. If this happens again, ask an admin to read the log."
    ),
    "denied": _("The sign-in was cancelled, or the sign-in provider refused it."),
    "expired": _("This sign-in has expired, or was started in another browser. Try again."),
    "no_group": _("You are in no group that has access to Captionwatch. Ask an admin to add you to one."),
    "disabled": _("An admin has disabled your Captionwatch account."),
}


def begin(request: HttpRequest) -> HttpResponse:
    """A link leads here. After a form, the policy's form-action would stop the redirect to the provider."""
    if not (provider := _provider()):
        return redirect("login")
    reserve.make_room()
    next_page = request.GET.get("next", "")
    if not url_has_allowed_host_and_scheme(next_page, {request.get_host()}, request.is_secure()):
        next_page = reverse("home")
    callback = request.build_absolute_uri(settings.PUBLIC_URL + reverse("sso_callback"))
    try:
        return HttpResponseRedirect(sso.begin(request, provider, callback, next_page, ASK_AGAIN in request.session))
    except sso.Failure as failure:
        return _back(failure.code, next_page)


def callback(request: HttpRequest) -> HttpResponse:
    if not (provider := _provider()):
        return redirect("login")
    reserve.make_room()
    next_page = sso.next_page_of(request)
    if next_page is None:  # Also when the browser comes back to this address after a sign-in.
        return redirect("home") if request.user.is_authenticated else _back("expired", reverse("home"))
    try:
        person = people.update_from_provider(sso.complete(request, provider))
    except sso.Failure as failure:
        return _back(failure.code, next_page)
    if not (person and person.has_group and person.is_active):
        logout(request)
        request.session[ASK_AGAIN] = True
        return _back("disabled" if person and not person.is_active else "no_group", next_page)
    login(request, person, "moderation.access.sso.Backend")
    request.session.pop(ASK_AGAIN, None)
    request.session.set_expiry(SESSION_LENGTH)
    return HttpResponseRedirect(next_page)


def _provider() -> Provider | None:
    """The first admin comes from the setup link, so that the site has an admin who does not need the provider."""
    return settings.OIDC if User.people.exists() else None


def _back(problem: str, next_page: str) -> HttpResponse:
    return HttpResponseRedirect(reverse("login", query={"problem": problem, "next": next_page}))
