"""The forms that add and change users."""

from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm

from moderation.models import User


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


class UserForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["role", "is_active"]
