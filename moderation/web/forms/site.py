"""The form of the site's settings."""

import re
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils.translation import gettext_lazy as _

from captions.errors import RecipeError
from moderation.models import Action, AuditEntry, Site, User
from moderation.web.forms.stale import StaleCheck

DEADLINES = ["deadline_high", "deadline_medium", "deadline_low"]
LONGEST_DEADLINE = 365 * 24 * 60  # Minutes.
CHECK_SHARES = ["check_passed", "check_decisions"]


class SiteForm(StaleCheck, forms.ModelForm):  # type: ignore[type-arg]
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
            "Leave it empty to keep all videos. The days count from a video's last change of any kind. "
            "A video that waits to be read, checked by a list or reviewed is never deleted. "
            "Deleting cannot be undone."
        ),
    )

    class Meta:
        model = Site
        fields = ["thorough", "engine", "languages", "retention_days", *DEADLINES, *CHECK_SHARES]
        help_texts = {
            DEADLINES[-1]: _("A video that waits longer is overdue, and comes first within its severity."),
            CHECK_SHARES[-1]: _(
                "Spot checks: new videos without a hit, and new decisions and automatic blocks, are drawn at random "
                "for a second person. Leave both empty for none."
            ),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in DEADLINES:
            self.fields[name].validators += [MinValueValidator(1), MaxValueValidator(LONGEST_DEADLINE)]
        for name in CHECK_SHARES:
            self.fields[name].validators += [MinValueValidator(0), MaxValueValidator(100)]

    def clean_languages(self) -> str:
        return ",".join(dict.fromkeys(re.findall(r"[^\s,，、;]+", self.cleaned_data["languages"].lower())))

    def clean(self) -> None:
        chosen = Site(**{name: self.cleaned_data.get(name, "") for name in ("engine", "languages")})
        try:
            chosen.recipe.check()
        except RecipeError as error:
            self.add_error("languages" if chosen.languages else "engine", str(error))

    def store(self, user: User) -> None:
        values = {name: self.cleaned_data[name] for name in self.watched}
        if changes := AuditEntry.difference(Site.objects.get(), **values):
            Site.objects.update(**values)  # Saving the whole row could turn `revision` back.
            AuditEntry.record(user, Action.CHANGED_SETTINGS, **changes)
