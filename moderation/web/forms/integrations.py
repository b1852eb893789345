"""The forms of tokens and webhooks."""

from django import forms
from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from moderation import webhooks
from moderation.access import tokens
from moderation.models import Endpoint, Role, Site, User
from moderation.web.forms.stale import OUT_OF_DATE, ActionForm, StaleCheck
from moderation.webhooks import outbound


class TokenForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100)
    role = forms.TypedChoiceField(label=_("Role"), choices=Role.choices, coerce=int, initial=Role.UPLOADER)
    # Chosen when the page is loaded, so that sending the form again makes no second token.
    token_prefix = forms.RegexField(r"\Acw_[0-9a-f]{8}\Z", widget=forms.HiddenInput, initial=tokens.new_prefix)

    def issue(self, issuer: User | None) -> str | None:
        """The new token, or None if the form has errors. Raises `tokens.AlreadyIssued` the second time."""
        if self.is_valid():
            name, role, prefix = (self.cleaned_data[field] for field in ("name", "role", "token_prefix"))
            try:
                return tokens.issue(issuer, name, Role(role), prefix)
            except forms.ValidationError as error:
                self.add_error("name", error)
        elif self.has_error("token_prefix"):
            self.add_error(None, OUT_OF_DATE)
            self.data = {**dict(self.data.items()), "token_prefix": tokens.new_prefix()}
        return None


class NewEndpointForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Endpoint
        fields = ["url"]
        widgets = {"url": forms.URLInput({"placeholder": "https://"})}

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        if url != self.instance.url:  # A webhook whose receiver is gone can still be paused.
            try:
                outbound.check(url)
            except outbound.Unreachable as error:
                raise forms.ValidationError(str(error)) from None
        return url

    @transaction.atomic
    def add(self, user: User) -> Endpoint | None:
        """None if the address has a webhook already. With a second one, it would get each message twice."""
        Site.lock()
        if webhooks.listeners().filter(url=self.instance.url).exists():
            self.add_error("url", _("There is already a webhook with this address."))
            return None
        return webhooks.add_endpoint(user, self.instance.url)


class EndpointForm(StaleCheck, NewEndpointForm):
    class Meta(NewEndpointForm.Meta):
        fields = ["url", "active"]


class DeleteEndpointForm(ActionForm):
    """Its button is in the EndpointForm, and sends what that form showed."""

    watched = EndpointForm.Meta.fields


class ReplaceSecretForm(ActionForm):
    """A second replacement would end at once the secret that the receiver still uses."""

    watched = ["rotated"]

    def stale_message(self, changes: str) -> str:
        return gettext("The secret was already replaced after you opened the page, so it was not replaced again.")
