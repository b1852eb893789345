"""The forms of keyword lists, their terms and allowed phrases."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from captions.matching.lists import MAX_BYTES, ListError, ParsedList, parse_text, read_list
from captions.matching.lists.terms import collect
from moderation.models import KeywordList, Term
from moderation.services import keywords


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
