"""The forms of tokens and webhooks."""

from django import forms
from django.utils.translation import gettext_lazy as _

from moderation.access import tokens
from moderation.models import Role, User
from moderation.webhooks import outbound


class TokenForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100)
    role = forms.TypedChoiceField(label=_("Role"), choices=Role.choices, coerce=int, initial=Role.UPLOADER)

    def issue(self, issuer: User | None) -> str | None:
        """The new token, or None if the form has errors."""
        if self.is_valid():
            try:
                return tokens.issue(issuer, self.cleaned_data["name"], Role(self.cleaned_data["role"]))
            except tokens.RoleConflict as conflict:
                self.add_error("name", str(conflict))
        return None


class EndpointForm(forms.Form):
    url = forms.CharField(label=_("Address"), max_length=2000, widget=forms.URLInput({"placeholder": "https://"}))
    active = forms.BooleanField(label=_("Active"), required=False)

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        try:
            outbound.check(url)
        except outbound.Unreachable as error:
            raise forms.ValidationError(str(error)) from None
        return url
