"""The form of a decision."""

from django import forms
from django.utils.translation import gettext_lazy as _

from moderation.models import Category, Verdict


class DecisionForm(forms.Form):
    verdict = forms.ChoiceField(choices=[choice for choice in Verdict.choices if choice[0] != Verdict.UNDONE])
    reason = forms.ChoiceField(choices=[("", _("Reason (optional)")), *Category.choices], required=False)
    note = forms.CharField(max_length=2000, required=False)
    time = forms.FloatField(min_value=0, required=False)  # Where the player stands, if the user has moved it.
