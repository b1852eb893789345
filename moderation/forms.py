"""The site's forms."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.utils.translation import gettext_lazy as _

from captions.matching.lists import MAX_BYTES, ListError, ParsedList, identity, parse_text, read_list
from captions.matching.lists.terms import collect
from moderation import tokens
from moderation.models import Category, KeywordList, Role, Site, Term, User, Verdict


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


class SiteForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Site
        fields = ["thorough"]


class ListForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = KeywordList
        fields = ["name", "category", "severity", "active"]


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except ListError as error:
        raise forms.ValidationError(str(error)) from None


class TermsForm(forms.Form):
    """Terms that are pasted, in a file, or both."""

    text = forms.CharField(
        label=_("Terms, one a line"),
        required=False,
        widget=forms.Textarea({"rows": 5}),
        help_text=_("Disguised spellings are found by themselves. a+b needs both a and b on screen together."),
    )
    file = forms.FileField(
        label=_("Or a file: text, CSV, JSON or xlsx"),
        required=False,
        widget=forms.FileInput({"data-max-bytes": MAX_BYTES, "data-too-large": _("The file is larger than 50 MB.")}),
    )
    exact = forms.BooleanField(
        label=_("Exact spelling only"), required=False, help_text=_("Disguised forms of these terms will not match.")
    )
    parsed: ParsedList

    def clean(self) -> None:
        file = self.cleaned_data.get("file")
        with _reported():
            pasted = parse_text(self.cleaned_data.get("text", ""))
            read = read_list(file.read(), file.name) if file else ParsedList([], 0, 0)
            both = collect(pasted.terms + read.terms) if pasted.terms and read.terms else None
        if file and not read.terms:
            raise forms.ValidationError(_("The file holds no term."))
        terms, repeats = (both.terms, both.repeats) if both else (pasted.terms or read.terms, 0)
        self.parsed = ParsedList(terms, repeats + pasted.repeats + read.repeats, pasted.skipped + read.skipped)


class PhraseForm(forms.Form):
    """One term or phrase, taken whole even if it holds a comma."""

    text = forms.CharField(label=_("Term"))

    def clean_text(self) -> str:
        with _reported():
            terms = collect([self.cleaned_data["text"]]).terms
        if not terms:  # It had only invisible characters.
            raise forms.ValidationError(self.fields["text"].error_messages["required"])
        return terms[0]


class TermForm(PhraseForm):
    exact = TermsForm.base_fields["exact"]

    def __init__(self, term: Term, data: Any) -> None:
        super().__init__(data, initial={"text": term.text, "exact": term.exact})
        self.others = term.keyword_list.terms.exclude(pk=term.pk)

    def clean_text(self) -> str:
        text = super().clean_text()
        if self.others.filter(key=identity(text)).exists():
            raise forms.ValidationError(_("The list already has this term."))
        return text


class DecisionForm(forms.Form):
    verdict = forms.ChoiceField(choices=[choice for choice in Verdict.choices if choice[0] != Verdict.UNDONE])
    reason = forms.ChoiceField(choices=[("", _("Reason (optional)")), *Category.choices], required=False)
    note = forms.CharField(max_length=2000, required=False)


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
