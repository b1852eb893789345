"""Users, their roles, and the tokens of those that are programs."""

from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from moderation.models.base import Addressable


class Role(models.IntegerChoices):
    """Each role may do all that the lower ones may."""

    UPLOADER = 10, _("Uploader")
    MODERATOR = 20, _("Moderator")
    ADMIN = 30, _("Admin")


class People(BaseUserManager["User"]):
    def get_queryset(self) -> models.QuerySet["User"]:
        return super().get_queryset().filter(is_program=False)

    def with_access(self, role: Role = Role.UPLOADER) -> models.QuerySet["User"]:
        """Those who can sign in, and have this role or a higher one."""
        return self.filter(is_active=True, has_group=True, role__gte=role)


class User(Addressable, AbstractBaseUser):
    """A person, or a program, which has tokens in place of a password.

    A person from single sign-on has no password either. They are known by `issuer` and `subject`, and by nothing else.
    """

    username = models.CharField(_("Username"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    role = models.PositiveSmallIntegerField(_("Role"), choices=Role, default=Role.MODERATOR)
    is_active = models.BooleanField(_("Can sign in"), default=True)
    is_program = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)
    issuer = models.TextField(blank=True, default="", db_default="")
    subject = models.TextField(blank=True, default="", db_default="")
    # False if the last single sign-on showed no mapped group. The provider decides this, and admins decide `is_active`.
    has_group = models.BooleanField(default=True, db_default=True)

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()
    people: ClassVar[People] = People()
    USERNAME_FIELD = "username"

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], condition=~models.Q(issuer=""), name="one_identity"),
            models.CheckConstraint(
                condition=models.Q(issuer="") | models.Q(password__startswith=UNUSABLE_PASSWORD_PREFIX),
                name="no_password_with_sso",
            ),
        ]

    @property
    def uses_sso(self) -> bool:
        return bool(self.issuer)

    @property
    def moderates(self) -> bool:
        return self.role >= Role.MODERATOR

    @property
    def is_admin(self) -> bool:
        return self.role >= Role.ADMIN

    @property
    def password_version(self) -> str:
        """Changes with the password, and tells nothing about it."""
        return salted_hmac("password version", self.password, algorithm="sha256").hexdigest()[:16]


class Token(models.Model):
    """Only the hash of a token is kept, and its `prefix`, by which people tell it from the others."""

    user = models.ForeignKey(User, models.PROTECT, related_name="tokens")
    prefix = models.CharField(max_length=20, unique=True)
    sha256 = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now)
    used = models.DateTimeField(null=True)
    revoked = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.prefix
