"""Users and their roles."""

from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models.base import Addressable


class Role(models.IntegerChoices):
    """Each role may do all that the lower ones may."""

    UPLOADER = 10, _("Uploader")
    MODERATOR = 20, _("Moderator")
    ADMIN = 30, _("Admin")


class User(Addressable, AbstractBaseUser):
    username = models.CharField(_("Username"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    role = models.PositiveSmallIntegerField(_("Role"), choices=Role, default=Role.MODERATOR)
    is_active = models.BooleanField(_("Can sign in"), default=True)
    created = models.DateTimeField(default=timezone.now)

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()
    USERNAME_FIELD = "username"

    @property
    def moderates(self) -> bool:
        return self.role >= Role.MODERATOR

    @property
    def is_admin(self) -> bool:
        return self.role >= Role.ADMIN
