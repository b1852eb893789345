"""How the audit log is filtered, and shows its entries."""

import django_filters as filters
from django import forms, template
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from moderation.models import Action, AuditEntry, Category, Role, Severity, User, Verdict
from moderation.web.filters import Dated

register = template.Library()


@register.filter
def actor(entry: AuditEntry) -> str:
    """Without a user, a change came from the command line, unless it is one that the site makes by itself."""
    automatic = entry.action in (Action.DELETED_VIDEO, Action.CHANGED_ENDPOINT)
    return str(entry.user or (gettext("Automatic") if automatic else gettext("Command line")))


@register.filter
def details(entry: AuditEntry) -> str:
    """What an audit entry says beyond its action and subject."""
    choices = {"verdict": Verdict, "reason": Category, "category": Category, "severity": Severity, "role": Role}
    switches = {
        "active": _("Active"),
        "is_active": _("Can sign in"),
        "exact": _("Exact spelling only"),
        "thorough": _("Read thoroughly"),
    }
    words = []
    for key, value in entry.details.items():
        if key in switches:
            words.append(f"{switches[key]}: {gettext('yes') if value else gettext('no')}")
        elif key in choices and value:
            words.append(str(choices[key](value).label))
        elif key == "retention_days":
            words.append(f"{gettext('Delete videos after this many days')}: {value or '–'}")
        elif key == "count":
            words.append(f"×{value:,}")
        elif value:
            words.append(", ".join(value) if isinstance(value, list) else str(value))
    return " · ".join(words)


class AuditFilter(Dated):
    user = filters.ModelChoiceFilter(
        label=_("User"), queryset=User.objects.order_by("username"), to_field_name="uid", empty_label=_("Any")
    )
    action = filters.ChoiceFilter(label=_("Action"), choices=Action.choices, empty_label=_("Any"))
    subject = filters.UUIDFilter("subject_uid", widget=forms.HiddenInput)

    def __init__(self, query: QueryDict) -> None:
        super().__init__(query, AuditEntry.objects.select_related("user"))
