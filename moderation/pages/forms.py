"""The site's forms."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.utils.translation import gettext_lazy as _

from captions.matching.lists import MAX_BYTES, ListError, ParsedList, parse_text, read_list
from captions.matching.lists.terms import collect
from captions.recipe import RecipeError
from moderation import keywords
from moderation.guards import tokens
from moderation.models import Category, KeywordList, Role, Site, Term, User, Verdict
from moderation.webhooks import outbound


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
    engine = forms.ChoiceField(
        label=_("Engine"),
        choices=[("", _("Default")), ("easyocr", "EasyOCR")],
        required=False,
        help_text=_("The default reads Chinese, Korean, Japanese and Latin scripts. EasyOCR is much slower."),
    )
    languages = forms.CharField(
        label=_("Languages"),
        max_length=200,
        required=False,
        help_text=_("EasyOCR also reads lines in scripts that the default lacks, such as th, ru, ar."),
    )
    retention_days = forms.IntegerField(
        label=_("Delete videos after this many days"),
        min_value=1,
        max_value=10_000,
        required=False,
        help_text=_(
            "Leave it empty to keep all videos. The days count from a video's last upload, reading or decision. "
            "A video that waits for a reader or a person is never deleted. Deleting cannot be undone."
        ),
    )

    class Meta:
        model = Site
        fields = ["thorough", "engine", "languages", "retention_days"]

    def clean_languages(self) -> str:
        return ",".join(dict.fromkeys(re.findall(r"[^\s,，、;]+", self.cleaned_data["languages"].lower())))

    def clean(self) -> None:
        chosen = Site(**{name: self.cleaned_data.get(name, "") for name in ("engine", "languages")})
        try:
            chosen.recipe.check()
        except RecipeError as error:
            self.add_error("languages" if chosen.languages else "engine", str(error))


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
        if self.others.filter(key=keywords.key_of(text)).exists():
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
