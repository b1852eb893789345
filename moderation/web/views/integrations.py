"""What connects a platform: its tokens, its webhooks, and the API's reference."""

from uuid import UUID

from django.contrib import messages
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from moderation import webhooks
from moderation.access import tokens
from moderation.access.middleware import POLICY
from moderation.access.roles import Request
from moderation.models import Outcome, Token
from moderation.web.forms.integrations import EndpointForm, TokenForm
from moderation.web.paging import paginate
from moderation.web.views.terms import ticked


def reference(request: HttpRequest) -> HttpResponse:
    response = render(request, "integrations/reference.html")
    response["Content-Security-Policy"] = f"{POLICY}; img-src 'self' data:"  # Swagger UI's icons.
    return response


def token_list(request: Request) -> HttpResponse:
    form = TokenForm(request.POST or None)
    # Shown in this answer and not after a redirect, which would store it in the session.
    secret = form.issue(request.user)
    rows = Token.objects.select_related("user").order_by(F("revoked").desc(nulls_first=True), "-pk")
    context = {"form": TokenForm() if secret else form, "secret": secret, "page": paginate(request, rows)}
    return render(request, "integrations/tokens.html", context)


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    tokens.revoke(request.user, get_object_or_404(Token, pk=pk))
    messages.success(request, _("The token is revoked."))
    return redirect("tokens")


def endpoints(request: Request) -> HttpResponse:
    form = EndpointForm(request.POST or None)
    del form.fields["active"]
    if form.is_valid():
        return redirect(webhooks.add_endpoint(request.user, form.cleaned_data["url"]))
    rows = [
        (row, *(row.deliveries.filter(outcome=outcome).count() for outcome in (Outcome.PENDING, Outcome.FAILED)))
        for row in webhooks.listeners()
    ]
    return render(request, "integrations/endpoints.html", {"form": form, "rows": rows})


def endpoint(request: Request, uid: UUID) -> HttpResponse:
    row = get_object_or_404(webhooks.listeners(), uid=uid)
    form = EndpointForm(request.POST or None, initial={"url": row.url, "active": row.active})
    if form.is_valid():
        webhooks.change_endpoint(request.user, row, **form.cleaned_data)
        messages.success(request, _("Saved."))
        return redirect(row)
    deliveries = row.deliveries.select_related("video").order_by("-pk")
    if outcome := request.GET.get("outcome"):
        deliveries = deliveries.filter(outcome=outcome)
    context = {
        "endpoint": row,
        "form": form,
        "outcomes": Outcome.choices,
        "page": paginate(request, deliveries.defer("body"), size=25),
        "any_failed": row.deliveries.filter(outcome=Outcome.FAILED).exists(),
    }
    return render(request, "integrations/endpoint.html", context)


def delivery(request: Request, uid: UUID, pk: int) -> HttpResponse:
    """The message, byte for byte as it is signed."""
    row = get_object_or_404(get_object_or_404(webhooks.listeners(), uid=uid).deliveries, pk=pk)
    return HttpResponse(row.body, "application/json; charset=utf-8")


@require_POST
def send(request: Request, uid: UUID) -> HttpResponse:
    """Sends a test, one message again, or all that were given up."""
    row = get_object_or_404(webhooks.listeners(), uid=uid)
    if "test" in request.POST:
        webhooks.send_test(row)
    elif "failed" in request.POST:
        webhooks.resend(row.deliveries.filter(outcome=Outcome.FAILED))
    else:
        webhooks.resend(row.deliveries.filter(pk__in=ticked(request)))
    return redirect(reverse("endpoint", args=[uid]))


@require_POST
def rotate_secret(request: Request, uid: UUID) -> HttpResponse:
    row = get_object_or_404(webhooks.listeners(), uid=uid)
    webhooks.rotate_secret(request.user, row)
    messages.success(request, _("There is a new secret. The old one also signs for one more day."))
    return redirect(row)


@require_POST
def delete_endpoint(request: Request, uid: UUID) -> HttpResponse:
    row = get_object_or_404(webhooks.listeners(), uid=uid)
    webhooks.delete_endpoint(request.user, row)
    messages.success(request, _("Deleted %(name)s.") % {"name": row})
    return redirect("endpoints")
