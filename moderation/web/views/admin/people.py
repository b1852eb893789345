"""Users, and the log of what they did."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.core.exceptions import ValidationError
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from moderation.access import lockout
from moderation.access.roles import Request
from moderation.models import User
from moderation.services import people
from moderation.web.admin.audit import AuditFilter, actor, details
from moderation.web.forms.people import NewUserForm, ResetPasswordForm, UserForm
from moderation.web.responses import spreadsheet
from moderation.web.responses.paging import paginate


def index(request: Request) -> HttpResponse:
    form = NewUserForm(request.POST or None)
    form.fields["username"].widget.attrs["autofocus"] = False
    if form.is_valid():
        person = form.save(commit=False)
        try:
            people.add(request.user, person)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, _("%(name)s can now sign in.") % {"name": person})
            return redirect("people")
    page = paginate(request, User.people.order_by("-is_active", "username"))
    return render(request, "people/index.html", {"form": form, "page": page, "locked": lockout.locked_names()})


def edit(request: Request, uid: UUID) -> HttpResponse:
    person = get_object_or_404(User.people, uid=uid)
    is_reset = "new_password1" in request.POST
    form = UserForm(request.POST if request.POST and not is_reset else None, instance=person)
    password_form = ResetPasswordForm(person, request.POST if is_reset and not person.uses_sso else None)
    if password_form.is_valid():
        password_form.save(commit=False)  # Hashing is slow, so it is done before the lock is taken.
    if form.submit(lambda: people.change(request.user, person, person.role, person.is_active)):
        messages.success(request, _("Saved."))
    elif password_form.submit(lambda: people.save_password(request.user, person)):
        update_session_auth_hash(request, person)
        lockout.lift(person)
        messages.success(request, _("The password is changed."))
    else:
        return render(request, "people/edit.html", {"person": person, "form": form, "password_form": password_form})
    return redirect("people")


@require_POST
def unlock(request: Request, uid: UUID) -> HttpResponse:
    person = get_object_or_404(User.people, uid=uid)
    lockout.unlock(request.user, person)
    messages.success(request, _("%(name)s is no longer locked out.") % {"name": person})
    return redirect("people")


def audit(request: Request) -> HttpResponse:
    filters = AuditFilter(request.GET)
    return render(request, "people/audit.html", {"form": filters.form, "page": paginate(request, filters.rows)})


def export_audit(request: Request) -> HttpResponseBase:
    entries = AuditFilter(request.GET).rows.iterator()
    rows = ((e.created, actor(e), e.get_action_display(), e.subject, details(e)) for e in entries)
    return spreadsheet.download("audit", [_("Time"), _("User"), _("Action"), _("Subject"), _("Details")], rows)
