"""The forms of a decision, of the answer to a spot check, and of a ruling."""

from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.utils.translation import gettext_lazy as _

from moderation.models import Category, Verdict
from moderation.models.content.detections import FINAL


class DecisionForm(forms.Form):
    verdict = forms.ChoiceField(choices=[choice for choice in Verdict.choices if choice[0] != Verdict.UNDONE])
    reason = forms.ChoiceField(choices=[("", _("Reason (optional)")), *Category.choices], required=False)
    note = forms.CharField(max_length=2000, required=False)
    time = forms.FloatField(min_value=0, required=False)  # Where the player stands, if the user has moved it.

    def choices(self) -> dict[str, Any]:
        """The page offers only valid ones, so it has no place for errors."""
        if not self.is_valid():
            raise BadRequest(self.errors.as_text())
        return self.cleaned_data


class AnswerForm(DecisionForm):
    verdict = forms.ChoiceField(choices=[(verdict, verdict.label) for verdict in FINAL])


class RulingForm(AnswerForm):
    version = forms.IntegerField()
