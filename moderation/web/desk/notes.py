"""Keeps a typed reason and note until a decision is saved with them.

The browser keeps what is being typed, under `note_key`. The session hands back what was refused or undone.
"""

from typing import Any

from django.db.models import QuerySet

from moderation.access.roles import Request
from moderation.models import Decision
from moderation.web.forms.decisions import DecisionForm


def hand_back(request: Request, path: str, reason: str, note: str) -> None:
    """Fills them in on the next visit to the page at `path`."""
    request.session["unsaved"] = {"path": path, "reason": reason, "note": note}


def context(request: Request, decisions: QuerySet[Decision]) -> dict[str, Any]:
    """For parts/decision_fields.html. The key changes when the user adds to `decisions`, which empties the fields."""
    handed_back = request.session.get("unsaved", {}).get("path") == request.path
    last = decisions.filter(user=request.user).order_by("-pk").values_list("pk", flat=True).first()
    return {
        "decision_form": DecisionForm(initial=request.session.pop("unsaved") if handed_back else None),
        "note_key": f"note:{request.user.uid}:{request.path}:{last}",
    }
