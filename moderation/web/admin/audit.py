"""How the audit log is filtered, and shows its entries."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

import django_filters as filters
from django import forms, template
from django.db.models import Choices, Q, QuerySet
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from moderation.models import Action, AuditEntry, Category, ListAction, Role, Severity, User, Verdict
from moderation.web.filters import Dated

register = template.Library()

# An entry without a user came from the command line, unless the site does its action by itself, or it names the
# groups from a single sign-on.
AUTOMATIC_ACTIONS = (Action.DECIDED, Action.DELETED_VIDEO, Action.CHANGED_ENDPOINT)
IS_AUTOMATIC = Q(action__in=AUTOMATIC_ACTIONS) | Q(details__has_key="groups")
AUTOMATIC, COMMAND_LINE = "automatic", "command-line"
NO_USER = {AUTOMATIC: _("Automatic"), COMMAND_LINE: _("Command line")}

# In the order in which they are shown. PostgreSQL does not keep the order of an entry's keys.
LABELS = {
    "name": _("Name"),
    "text": _("Term"),
    "url": _("Address"),
    "host": _("Address"),
    "role": _("Role"),
    "verdict": _("Decision"),
    "reason": _("Reason"),
    "category": _("Category"),
    "severity": _("Severity"),
    "action": _("Action on a hit"),
    "active": _("Active"),
    "is_active": _("Can sign in"),
    "has_group": _("In a group with access"),
    "groups": _("Groups at the sign-in provider"),
    "exact": _("Exact spelling only"),
    "thorough": _("Read thoroughly"),
    "engine": _("Engine"),
    "languages": _("Languages"),
    "retention_days": _("Delete videos after this many days"),
    "deadline_high": _("Deadline for High, in minutes"),
    "deadline_medium": _("Deadline for Medium, in minutes"),
    "deadline_low": _("Deadline for Low, in minutes"),
    "check_passed": _("Percent of passed videos to check"),
    "check_decisions": _("Percent of decisions to check"),
}
CHOICES: dict[str, type[Choices]] = {
    "verdict": Verdict,
    "reason": Category,
    "category": Category,
    "severity": Severity,
    "action": ListAction,
    "role": Role,
}
# What an empty value means, where it is itself a choice.
EMPTY = {"engine": _("Default"), "retention_days": _("never")}


@register.filter
def actor(entry: AuditEntry) -> str:
    is_automatic = entry.action in AUTOMATIC_ACTIONS or "groups" in entry.details
    return str(entry.user or NO_USER[AUTOMATIC if is_automatic else COMMAND_LINE])


@register.filter
def details(entry: AuditEntry) -> str:
    """What an audit entry says beyond its action and subject."""
    values = dict(entry.details)
    before = dict(values.pop("before", {}))
    if "text" in values and "terms" in values:  # An edited term, which `terms` names by its old text.
        before["text"] = values.pop("terms")[0]
    return describe(values, before)


def describe(values: Mapping[str, Any], before: Mapping[str, Any]) -> str:
    """Values in words, such as "Role: Moderator → Admin". `before` has the old values that are known."""
    words = []
    for key in [key for key in LABELS if key in values]:
        new = _value(key, values[key])
        if key in before and before[key] != values[key]:
            words.append(f"{LABELS[key]}: {_value(key, before[key])} → {new}")
        elif key in before and key == "host":  # The log keeps only the host, because a path may hold a secret.
            words.append(f"{LABELS[key]}: " + gettext("another path on %(host)s") % {"host": new})
        elif values[key] not in ("", None, []) or key in EMPTY:
            words.append(f"{LABELS[key]}: {new}")
    words += [_value(key, values[key]) for key in sorted(values) if key not in LABELS and values[key]]
    return " · ".join(words)


def _value(key: str, value: Any) -> str:
    if isinstance(value, bool):
        return gettext("yes") if value else gettext("no")
    if value in ("", None):
        return str(EMPTY.get(key, "–"))
    if key in CHOICES:
        return str(dict(CHOICES[key].choices).get(value, value))
    if key == "count":
        return f"×{value:,}"
    return ", ".join(value) if isinstance(value, list) else str(value)


def _actors() -> list[tuple[str, object]]:
    users = User.objects.order_by("username").values_list("uid", "username")
    return [*NO_USER.items(), *((str(uid), name) for uid, name in users)]


class AuditFilter(Dated):
    user = filters.ChoiceFilter(label=_("User"), choices=_actors, empty_label=_("Any"), method="by_user")
    action = filters.ChoiceFilter(label=_("Action"), choices=Action.choices, empty_label=_("Any"))
    subject = filters.UUIDFilter("subject_uid", label=_("Subject"))

    def __init__(self, query: QueryDict) -> None:
        super().__init__(query, AuditEntry.objects.select_related("user"))
        # A subject is chosen by its link in the log. Its field then offers that subject, and "Any" to remove it.
        widget: forms.Widget = forms.HiddenInput()
        if chosen := query.get("subject"):
            widget = forms.Select(choices=[("", _("Any")), (chosen, _subject_name(chosen))])
        self.form.fields["subject"].widget = widget

    def by_user(self, entries: QuerySet[AuditEntry], name: str, user: str) -> QuerySet[AuditEntry]:
        if user == AUTOMATIC:
            return entries.filter(IS_AUTOMATIC, user=None)
        if user == COMMAND_LINE:
            return entries.filter(user=None).exclude(IS_AUTOMATIC)
        return entries.filter(user__uid=user)


def _subject_name(uid: str) -> str:
    """Its latest name, or the identifier itself if no entry has it."""
    try:
        latest = AuditEntry.objects.filter(subject_uid=UUID(uid)).first()
    except ValueError:
        return uid
    return latest.subject if latest else uid
