"""The forms that add and change users."""

from typing import Any

from django import forms
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.utils.translation import gettext as _

from moderation.models import User
from moderation.web.forms.stale import StaleCheck


class FirstAdminForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password2"].help_text = ""


class NewUserForm(FirstAdminForm):
    class Meta(FirstAdminForm.Meta):
        fields = ["username", "role"]


class UserForm(StaleCheck, forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["role", "is_active"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["role"].disabled = self.instance.uses_sso


class ResetPasswordForm(StaleCheck, SetPasswordForm):  # type: ignore[type-arg]
    watched = ["password_version"]

    def __init__(self, person: User, data: Any) -> None:
        self.instance = person
        super().__init__(person, data)

    def stale_message(self, changes: str) -> str:
        return _("Nothing was saved, because the password was already changed after you opened the page.")
