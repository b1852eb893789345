"""Every change to a person's account, from a page or the command line. Each is logged.

The site's row is the lock on all accounts. Only an admin who is still one under that lock can change a role or an
access, and never their own. So one admin always remains. `by` is None for the command line.
"""

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from moderation.models import Action, AuditEntry, Role, Site, User


def _lock(by: User | None) -> None:
    Site.lock()
    if by and not User.people.filter(pk=by.pk, role=Role.ADMIN, is_active=True).exists():
        raise ValidationError(_("Nothing was saved, because you are no longer an admin."))


@transaction.atomic
def add(by: User | None, person: User) -> None:
    _lock(by)
    person.validate_unique()
    person.save()
    AuditEntry.record(by, Action.CREATED_USER, person, role=person.role)


@transaction.atomic
def change(by: User | None, person: User, role: int, is_active: bool) -> None:
    _lock(by)
    row = User.people.filter(pk=person.pk)
    if not (changes := AuditEntry.difference(row.get(), role=role, is_active=is_active)):
        return
    if by == person:
        raise ValidationError(_("Ask another admin to change your own role or access."))
    row.update(role=role, is_active=is_active)
    if "is_active" in changes:  # Also on reactivation: release 0.2.0 kept the sessions of those whom it disabled.
        _end_sessions(person)
    AuditEntry.record(by, Action.CHANGED_USER, person, **changes)


def _end_sessions(person: User) -> None:
    """A session names its user only inside its signed data, so each one has to be decoded."""
    sessions = Session.objects.filter(expire_date__gt=timezone.now()).iterator()
    keys = [session.pk for session in sessions if session.get_decoded().get(SESSION_KEY) == str(person.pk)]
    Session.objects.filter(pk__in=keys).delete()


@transaction.atomic
def save_password(by: User | None, person: User) -> None:
    """Stores the password that `set_password` gave the person. Saving the whole row could undo a change of role."""
    _lock(None if by == person else by)
    person.save(update_fields=["password"])
    AuditEntry.record(by, Action.SET_PASSWORD, person)
