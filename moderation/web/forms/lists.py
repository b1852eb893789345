"""The forms of keyword lists, their terms and allowed phrases."""

from datetime import datetime
from typing import Any, NamedTuple

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from captions.matching.lists import MAX_BYTES, Answers, ListError, ParsedList, parse_text, read_list
from captions.matching.starter import everyday_words
from moderation.models import KeywordList, Term
from moderation.services.terms import lists
from moderation.web.display import PATTERN_NAMES
from moderation.web.forms.stale import ActionForm, StaleCheck

SETTINGS = ["name", "category", "severity", "action", "active"]
FEW_COLUMNS = 3  # For more, one tick can choose them all.
AUTOMATIC = ("", _("Automatic"))
ENCODINGS = [
    AUTOMATIC,
    ("utf-8", "UTF-8"),
    ("utf-16-le", "UTF-16 LE"),
    ("utf-16-be", "UTF-16 BE"),
    ("gb18030", _("Simplified Chinese (GBK, GB18030)")),
    ("big5hkscs", _("Traditional Chinese (Big5)")),
    ("cp949", _("Korean (CP949, EUC-KR)")),
    ("cp932", _("Japanese (Shift-JIS)")),
    ("cp1252", _("Western European (Windows-1252)")),
    ("cp1251", _("Cyrillic (Windows-1251)")),
]


class NewListForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = KeywordList
        fields = SETTINGS

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["action"].required = False  # Left out, it stays as it is.


class ListForm(StaleCheck, NewListForm):
    pass


class SwitchForm(ActionForm):
    watched = SETTINGS
    active = forms.BooleanField(required=False)


class DeleteListForm(ActionForm):
    watched = ["edited"]

    def stale_message(self, changes: str) -> str:
        return gettext("The list was not deleted, because it was changed after you opened the page.")


class ChangeTermsForm(ActionForm):
    """Changes several terms of a list. `newest` is when the last of the terms on the page had been edited."""

    watched = ["name"]
    change = forms.ChoiceField(choices=[(name, name) for name in ("delete", "exact", "loose")])
    newest = forms.DateTimeField()

    def check_unchanged(self, terms: QuerySet[Term]) -> None:
        newest: datetime = self.cleaned_data["newest"]
        if term := terms.filter(edited__gt=newest).first():
            message = gettext("Nothing was saved, because “%(term)s” was added or changed after you opened the page.")
            raise forms.ValidationError(message % {"term": term})


class ShownQuestion(NamedTuple):
    name: str
    text: str
    choices: list[tuple[str, str, bool]]  # The value, its label, and whether it is chosen.


class TermsForm(forms.Form):
    """Terms that are pasted, in a file, or both. Answers on how to read them are about the file, if there is one."""

    text = forms.CharField(
        label=_("Terms, one a line"),
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 5}),
        help_text=_(
            "Commas, semicolons, | and 、 also separate terms. To keep one in a term, put the term in quotation marks. "
            "Disguised spellings are found automatically. a+b needs both a and b on screen together."
        ),
    )
    file = forms.FileField(
        label=_("Or a file: text, CSV, JSON or xlsx"),
        required=False,
        widget=forms.FileInput(
            {"data-max-bytes": MAX_BYTES, "data-too-large": _("The file is larger than 50 MB."), "hx-preserve": True}
        ),
    )
    encoding = forms.ChoiceField(label=_("Encoding of the file"), required=False, choices=ENCODINGS)
    header = forms.ChoiceField(
        label=_("First row"), required=False, choices=[AUTOMATIC, ("yes", _("Is a header")), ("no", _("Holds terms"))]
    )
    exact = forms.BooleanField(
        label=_("Exact spelling only"), required=False, help_text=_("Disguised forms of these terms will not match.")
    )
    patterns = forms.MultipleChoiceField(
        required=False, choices=list(PATTERN_NAMES.items()), widget=forms.CheckboxSelectMultiple
    )
    without_everyday = forms.BooleanField(required=False)
    parsed: ParsedList
    everyday: list[str]  # The terms that are everyday words, whether or not they are left out.

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.answers = Answers()
        # A page that is loaded again loses its file. This name comes back in its place, so that the loss is noticed.
        self.file_name = str(self.files.get("file") or self.data.get("file_name", ""))

    def clean(self) -> None:
        if self.errors:
            return
        file, text = self.cleaned_data["file"], self.cleaned_data["text"]
        if self.file_name and not file:
            raise forms.ValidationError(gettext("Choose the file %(name)s again.") % {"name": self.file_name})
        self.answers = Answers(
            encoding=self.cleaned_data["encoding"],
            header=self.cleaned_data["header"],
            title=self.data.get("title", ""),
            split=self.data.get("split", ""),
            columns=forms.CheckboxSelectMultiple().value_from_datadict(self.data, self.files, "columns") or (),
        )
        try:
            if file:
                from_file = read_list(file.read(), file.name, self.answers)
                if from_file.is_missing:
                    raise forms.ValidationError(_("The file holds no term."))
                self.parsed = self._with_pasted(text, from_file) if text.strip() else from_file
            else:
                self.parsed = parse_text(text, self.answers)
        except ListError as error:
            is_open_question = any(error is question.reason for question in self.answers.asked.values())
            message = gettext("Answer this question first.") if is_open_question else lists.translated(error)
            raise forms.ValidationError(message) from None
        for pattern in self.cleaned_data["patterns"]:
            self.parsed.add("", pattern)
        self.everyday = everyday_words(self.parsed.terms)
        if self.cleaned_data["without_everyday"]:
            self.parsed.remove(self.everyday)

    def _with_pasted(self, text: str, from_file: ParsedList) -> ParsedList:
        try:
            parsed = parse_text(text)
        except ListError as error:
            if error.option:
                raise forms.ValidationError(_("Add the pasted text and the file one after the other.")) from None
            raise
        parsed.extend(from_file)
        return parsed

    def questions(self) -> list[ShownQuestion]:
        """What the importer has asked, with the answers given so far."""
        shown = []
        for name, (reason, labels) in self.answers.asked.items():
            if name == "columns":
                choices = [
                    (value, f"{value} · {text}", value in self.answers.columns) for value, text in labels.items()
                ]
                if len(choices) > FEW_COLUMNS:
                    choices.insert(0, ("all", gettext("All that could hold terms"), "all" in self.answers.columns))
            else:
                choices = [(value, gettext(text), value == self.data.get(name)) for value, text in labels.items()]
            shown.append(ShownQuestion(name, lists.translated(reason), choices))
        return shown


class PhraseForm(forms.Form):
    """One term or phrase, taken whole even if it holds a comma."""

    text = forms.CharField(label=_("Term"))

    def clean_text(self) -> str:
        return lists.one_term(self.cleaned_data["text"])


class TermForm(StaleCheck, PhraseForm):
    exact = TermsForm.base_fields["exact"]

    def __init__(self, term: Term, data: Any) -> None:
        self.instance = term
        super().__init__(data, initial={"text": term.text, "exact": term.exact})

    def clean_text(self) -> str:
        text = super().clean_text()
        lists.check_unique(self.instance, text)
        return text


class ListValueForm(PhraseForm):
    """Adds one value that a pattern found to a list."""

    keyword_list = forms.ModelChoiceField(KeywordList.objects.all(), label=_("List"), to_field_name="uid")
