"""Every change to a person's account, from a page, the command line or single sign-on. Each is logged.

The site's row is the lock on all accounts. Only an admin who is still one under that lock can change a role or an
access, and never their own. The provider can take any of its own admins away, so one admin with a password must
always remain. `by` is None for the command line.
"""

import re
from itertools import count
from typing import NamedTuple

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import make_password
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from moderation.models import Action, AuditEntry, Role, Site, User

# No local name can hold a space, so a name from the provider never equals one, nor passes for one in the log.
SSO_SUFFIX = " (SSO)"
SSO_NAME_LENGTH = 120  # Characters. It leaves room in a username for a number and the suffix.


class Identity(NamedTuple):
    """What the provider says of a person. `groups` are their mapped groups, and without any there is no `role`."""

    issuer: str
    subject: str
    name: str
    role: Role | None
    groups: list[str]


def _lock(by: User | None) -> None:
    Site.lock()
    if by and not User.people.with_access(Role.ADMIN).filter(pk=by.pk).exists():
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
    if person.uses_sso and "role" in changes:
        raise ValidationError(_("This user's role comes from their groups at the sign-in provider."))
    local_admins = User.people.with_access(Role.ADMIN).filter(issuer="")
    if list(local_admins[:2]) == [person]:
        raise ValidationError(_("This is the last admin with a password. Add another one first."))
    row.update(role=role, is_active=is_active)
    if "is_active" in changes:  # Also on reactivation: release 0.2.0 kept the sessions of those whom it disabled.
        _end_sessions(person)
    AuditEntry.record(by, Action.CHANGED_USER, person, **changes)


@transaction.atomic
def update_from_provider(identity: Identity) -> User | None:
    """Adds or updates the identity's account. Someone who never had a mapped group gets none."""
    Site.lock()
    row = User.people.filter(issuer=identity.issuer, subject=identity.subject)
    person = row.first()
    if person is None:
        return _add_from_provider(identity, identity.role) if identity.role else None
    values = {"role": identity.role or person.role, "has_group": identity.role is not None}
    if changes := AuditEntry.difference(person, **values):
        row.update(**values)
        AuditEntry.record(None, Action.CHANGED_USER, person, groups=identity.groups, **changes)
        if identity.role is None:
            _end_sessions(person)
    return row.get()


def _add_from_provider(identity: Identity, role: Role) -> User:
    person = User.objects.create(
        username=_free_username(identity.name),
        password=make_password(None),
        role=role,
        issuer=identity.issuer,
        subject=identity.subject,
    )
    AuditEntry.record(None, Action.CREATED_USER, person, role=role, groups=identity.groups)
    return person


def _free_username(name: str) -> str:
    """Such as "ann (SSO)", and "ann 2 (SSO)" for another person of that name."""
    name = re.sub(r"[^\w.@+-]+", "_", User.normalize_username(name))[:SSO_NAME_LENGTH]
    usernames = (f"{name} {number}{SSO_SUFFIX}" if number > 1 else name + SSO_SUFFIX for number in count(1))
    return next(username for username in usernames if not User.objects.filter(username__iexact=username).exists())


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
