"""What connects a platform: its tokens, its webhooks, and the API's reference."""

from collections.abc import Callable
from copy import copy
from functools import wraps
from uuid import UUID

from django.contrib import messages
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from moderation import webhooks
from moderation.access import tokens
from moderation.access.middleware import POLICY
from moderation.access.roles import Request
from moderation.models import Endpoint, Outcome, Token
from moderation.web.forms.integrations import (
    DeleteEndpointForm,
    EndpointForm,
    NewEndpointForm,
    ReplaceSecretForm,
    TokenForm,
)
from moderation.web.responses.paging import paginate
from moderation.web.views.admin.terms import ticked


def reference(request: HttpRequest) -> HttpResponse:
    response = render(request, "integrations/reference.html")
    response["Content-Security-Policy"] = f"{POLICY}; img-src 'self' data:"  # Swagger UI's icons.
    return response


def token_list(request: Request) -> HttpResponse:
    form = TokenForm(request.POST or None)
    try:
        # Shown in this answer and not after a redirect, which would store it in the session.
        secret = form.issue(request.user)
    except tokens.AlreadyIssued:
        message = _(
            "The token %(prefix)s… was already created, and cannot be shown again. "
            "If you did not copy it, revoke it and create another."
        )
        messages.error(request, message % {"prefix": form.cleaned_data["token_prefix"]})
        return redirect("tokens")
    rows = Token.objects.select_related("user").order_by(F("revoked").desc(nulls_first=True), "-pk")
    context = {"form": TokenForm() if secret else form, "secret": secret, "page": paginate(request, rows)}
    return render(request, "integrations/tokens.html", context)


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    tokens.revoke(request.user, get_object_or_404(Token, pk=pk))
    messages.success(request, _("The token is revoked."))
    return redirect("tokens")


def endpoints(request: Request) -> HttpResponse:
    form = NewEndpointForm(request.POST or None)
    if form.is_valid() and (added := form.add(request.user)):
        return redirect(added)
    rows = [
        (row, *(row.deliveries.filter(outcome=outcome).count() for outcome in (Outcome.PENDING, Outcome.FAILED)))
        for row in webhooks.listeners()
    ]
    return render(request, "integrations/endpoints.html", {"form": form, "rows": rows})


def _with_endpoint(view: Callable[[Request, Endpoint], HttpResponse]) -> Callable[[Request, UUID], HttpResponse]:
    """Hands a view its webhook. If a colleague has deleted that, it says so."""

    @wraps(view)
    def find(request: Request, uid: UUID) -> HttpResponse:
        row = get_object_or_404(Endpoint, uid=uid)
        if row.deleted:
            messages.error(request, _("This webhook has been deleted."))
            return redirect("endpoints")
        return view(request, row)

    return find


@_with_endpoint
def endpoint(request: Request, row: Endpoint) -> HttpResponse:
    # A form writes what was entered into its instance, and the rest of the page must show what is stored.
    form = EndpointForm(request.POST or None, instance=copy(row))
    edited = form.instance
    if form.submit(lambda: webhooks.change_endpoint(request.user, row, url=edited.url, active=edited.active)):
        messages.success(request, _("Saved."))
        return redirect(row)
    deliveries = row.deliveries.select_related("video").order_by("-pk")
    if (outcome := request.GET.get("outcome")) in Outcome.values:
        deliveries = deliveries.filter(outcome=outcome)
    overlapping = len(webhooks.signing_secrets(row)) > 1
    context = {
        "endpoint": row,
        "old_secret_until": row.rotated + webhooks.SECRET_OVERLAP if row.rotated and overlapping else None,
        "form": form,
        "secret_form": ReplaceSecretForm(row),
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
@_with_endpoint
def send(request: Request, row: Endpoint) -> HttpResponse:
    """Sends a test, one message again, or all that were given up."""
    if "test" in request.POST:
        webhooks.send_test(row)
    elif "failed" in request.POST:
        webhooks.resend(row.deliveries.filter(outcome=Outcome.FAILED))
    else:
        webhooks.resend(row.deliveries.filter(pk__in=ticked(request)))
    return redirect(row)


@require_POST
@_with_endpoint
def rotate_secret(request: Request, row: Endpoint) -> HttpResponse:
    form = ReplaceSecretForm(row, request.POST)
    if form.submit(lambda: webhooks.rotate_secret(request.user, row)):
        messages.success(request, _("There is a new secret. The old one also signs for one more day."))
    else:
        messages.error(request, form.refusal)
    return redirect(row)


@require_POST
@_with_endpoint
def delete_endpoint(request: Request, row: Endpoint) -> HttpResponse:
    form = DeleteEndpointForm(row, request.POST)
    if not form.submit(lambda: webhooks.delete_endpoint(request.user, row)):
        messages.error(request, form.refusal)
        return redirect(row)
    messages.success(request, _("Deleted %(name)s.") % {"name": row})
    return redirect("endpoints")
