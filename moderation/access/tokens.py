"""Issues, checks and revokes the tokens by which programs use the API."""

import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import OperationalError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from moderation.models import Action, AuditEntry, Role, Site, Token, User

# No person's name can hold a space, so a program never takes a person's place, nor passes for one in the log.
SUFFIX = " (API)"
# How exactly a token's last use is known. Noting every one would make each request a write.
USE_PRECISION = timedelta(hours=1)


class AlreadyIssued(Exception):
    pass


def new_prefix() -> str:
    return f"cw_{secrets.token_hex(4)}"


def _hash(secret: str) -> str:
    """A token has 256 random bits, so it needs neither a salt nor a slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def issue(issuer: User | None, name: str, role: Role, prefix: str = "") -> str:
    """Tokens of one name act as one sender, so that a token can be replaced without losing sight of its uploads.

    A caller whose request may be repeated chooses the `prefix` beforehand. Each prefix gets only one token.
    """
    prefix = prefix or new_prefix()
    Site.lock()
    if Token.objects.filter(prefix=prefix).exists():
        raise AlreadyIssued
    user = User.objects.get_or_create(username=name + SUFFIX, defaults={"role": role, "is_program": True})[0]
    if user.role != role:
        message = _("This name already has the role %(role)s. Choose another name.")
        raise ValidationError(message % {"role": user.get_role_display()})
    secret = f"{prefix}_{secrets.token_hex(32)}"
    Token.objects.create(user=user, prefix=prefix, sha256=_hash(secret))
    AuditEntry.record(issuer, Action.CREATED_TOKEN, user, role=role, token=prefix)
    return secret


def holder(secret: str) -> User | None:
    token = Token.objects.filter(sha256=_hash(secret), revoked=None).select_related("user").first()
    if token and (not token.used or token.used < timezone.now() - USE_PRECISION):
        with suppress(OperationalError):  # Results can still be read while the disk is full.
            Token.objects.filter(pk=token.pk).update(used=timezone.now())
    return token.user if token else None


@transaction.atomic
def revoke(user: User | None, token: Token) -> None:
    if Token.objects.filter(pk=token.pk, revoked=None).update(revoked=timezone.now()):
        AuditEntry.record(user, Action.REVOKED_TOKEN, token.user, token=token.prefix)
