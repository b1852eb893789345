"""Keeps earlier verdicts from someone who has a spot check open.

Nearly every page can give a verdict away: by a badge, a filter, a count or a copy. So all pages are held back but
those named here, and a new page is safe without doing anything.
"""

from functools import wraps
from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import render

from moderation.access.roles import Request, View
from moderation.models import SpotCheck
from moderation.models.content.uploads import by_id
from moderation.services.deciding import checks

WITHOUT_VERDICTS = {"status", "password", "checks", "check"}
WITHOUT_VERDICTS |= {"picture", "poster", "play", "original", "preview", "subtitles"}
CLIP_PAGES = {"clip", "evidence"}
UNDOABLE = "undoable_check"  # In the session: the last answer, until the user opens a page that can show a verdict.


def guard(name: str, view: View) -> View:
    if name in WITHOUT_VERDICTS:
        return view

    @wraps(view)
    def guarded(request: Request, **arguments: Any) -> HttpResponseBase:
        # What another tab sends is saved. The page that follows it is held back.
        if request.method == "POST" or not request.user.moderates:
            return view(request, **arguments)
        if check := checks.held_by(request.user).order_by("claimed").last():
            if check.claimed and check.claimed > checks.claims_since():
                return render(request, "checks/open.html", {"check": check})
            checks.give_up(request.user, SpotCheck.objects.all())
        request.session.pop(UNDOABLE, None)
        if name in CLIP_PAGES and SpotCheck.waiting().exists():
            for video in by_id(arguments["uid"]):
                checks.note_seen(request.user, video)
        return view(request, **arguments)

    return guarded
