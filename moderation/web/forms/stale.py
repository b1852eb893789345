"""Refuses a form whose row was changed after the page was loaded, so that nobody undoes a change they never saw."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from django import forms
from django.core import signing
from django.db import transaction
from django.db.models import Model
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _

from moderation.models import Site
from moderation.web.admin.audit import describe

OUT_OF_DATE = _("Nothing was saved, because the page was out of date. Try again.")
_signer = signing.Signer(salt="stale form")


class StaleCheck(forms.BaseForm):
    """A mixin for a form that changes `instance`. Its hidden field `seen` holds the values that the page showed.

    The page must render the hidden fields, and the view must save through `submit`.
    """

    # The attributes of the row to compare. By default, those that the form has a field for.
    watched: Sequence[str] = ()
    instance: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.watched = self.watched or list(self.fields)
        seen = _signer.sign_object(self._values(self.instance))
        self.fields["seen"] = forms.CharField(widget=forms.HiddenInput({"id": False}), required=False, initial=seen)

    def submit(self, save: Callable[[], object]) -> bool:
        """Calls `save` if the form is valid and not stale, and returns whether it did.

        The check and `save` share one transaction, which locks the site's row and then the form's. Validation may be
        slow, so it runs before that. A ValidationError from `save` becomes an error of the form.
        """
        if not self.is_valid():
            return False
        try:
            with transaction.atomic():
                Site.lock()
                rows = type(self.instance)._default_manager.select_for_update(no_key=True)
                self._check(get_object_or_404(rows, pk=self.instance.pk))
                save()
        except forms.ValidationError as error:
            self.add_error(None, error)
            return False
        return True

    def stale_message(self, changes: str) -> str:
        message = _(
            "Nothing was saved, because this was changed after you opened the page. %(changes)s. "
            "Check the current values before you try again."
        )
        return message % {"changes": changes}

    def _values(self, row: Model) -> dict[str, Any]:
        values = {name: getattr(row, name) for name in self.watched}
        return {name: value.isoformat() if isinstance(value, datetime) else value for name, value in values.items()}

    def _check(self, row: Model) -> None:
        now = self._values(row)
        try:
            seen = _signer.unsign_object(self.cleaned_data["seen"])
        except signing.BadSignature:
            seen = {}
        if seen.keys() != now.keys():
            self._show(now, changed=now)
            raise forms.ValidationError(OUT_OF_DATE)
        changed = {name: value for name, value in now.items() if value != seen[name]}
        # A form that agrees with each change undoes nothing. So it can be sent again when its answer was lost.
        if any(value != self.cleaned_data.get(name, seen[name]) for name, value in changed.items()):
            self._show(now, changed)
            raise forms.ValidationError(self.stale_message(describe(changed, before=seen)))

    def _show(self, now: dict[str, Any], changed: dict[str, Any]) -> None:
        """Puts the changed values into their fields. The other fields keep what the person entered."""
        self.data = {**dict(self.data.items()), **changed, "seen": _signer.sign_object(now)}


class ActionForm(StaleCheck, forms.Form):
    """For a button that acts on a row. It is refused if one of the `watched` attributes has changed."""

    def __init__(self, instance: Model, data: Any = None) -> None:
        self.instance = instance
        super().__init__(data)

    @property
    def refusal(self) -> str:
        """Why `submit` did nothing."""
        return str(next(iter(self.non_field_errors()), OUT_OF_DATE))
