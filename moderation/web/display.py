"""How templates show captions, times and states."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from captions.matching import Reason
from moderation.models import Decision, Detection, ScanStatus, State, Video
from moderation.services.measuring import deadlines
from moderation.web.reasons import reason_words
from moderation.web.status import Status

register = template.Library()
register.filter(reason_words)

REASONS = {
    Reason.CASE: _("Other letter case"),
    Reason.WIDTH: _("Wide or styled characters"),
    Reason.ACCENT: _("Accents"),
    Reason.TRADITIONAL: _("Traditional or simplified form"),
    Reason.LOOK_ALIKE: _("Look-alike characters"),
    Reason.SUBSTITUTE: _("Digits or symbols for letters"),
    Reason.INSERTED: _("Characters put in between"),
    Reason.LOST_SPACE: _("Spaces left out"),
    Reason.PLURAL: _("Plural"),
    Reason.HOMOPHONE: _("Same pinyin"),
    Reason.JAMO: _("Spelled in jamo"),
    Reason.INITIAL: _("Cut to a first consonant"),
    Reason.PARTS: _("A character split into its parts"),
    Reason.NUMERAL: _("A number written another way"),
    Reason.KEYBOARD: _("Korean typed on the English keyboard layout"),
    Reason.NEAR_SOUND: _("Similar sound"),
    Reason.INSIDE_WORD: _("Inside a longer word"),
    Reason.COMBINED: _("All parts are present"),
    Reason.BROKEN: _("Broken over lines"),
    Reason.MISREAD: _("A character may be misread"),
}
PATTERN_NAMES = {
    "{phone}": _("Phone number"),
    "{link}": _("Web address"),
    "{email}": _("E-mail address"),
    "{handle}": _("Messenger account"),
    "{qr}": _("QR code"),
}


@register.filter
def term_name(term: str) -> str:
    """The term, with each pattern in it as its name."""

    def named(pattern: re.Match[str]) -> str:
        name = PATTERN_NAMES.get(pattern[0].lower())
        return f"[{name}]" if name else pattern[0]

    return re.sub(r"\{\w+\}", named, term)


@register.filter
def why(reasons: Sequence[Reason]) -> str:
    return " · ".join(str(REASONS.get(reason, reason)) for reason in reasons) or gettext("Matches as written")


@register.filter
def highlight(text: str, spans: Iterable[Sequence[int]]) -> SafeString:
    pieces, done = [], 0
    for start, end in sorted(map(tuple, spans)):
        start = max(start, done)
        if start < end:
            pieces += [escape(text[done:start]), format_html("<mark>{}</mark>", text[start:end])]
            done = end
    return mark_safe("".join(pieces) + escape(text[done:]))


@register.filter
def marked(parts: Iterable[dict[str, Any]]) -> SafeString:
    """The lines of a detection, each once, with all of its parts highlighted."""
    lines: dict[str, list[Sequence[int]]] = {}
    for part in parts:
        lines.setdefault(part["text"], []).append(part["span"])
    return mark_safe(" / ".join(highlight(text, spans) for text, spans in lines.items()))


@register.simple_tag
def picture_url(video: Video, source: Detection | Decision, part: int, kind: str) -> str:
    route = "picture" if isinstance(source, Detection) else "moment_picture"
    return reverse(route, args=[video.uid, source.pk, part, kind])


@register.filter
def clock(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes, tenths = divmod(round(max(seconds, 0) * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{tenths / 10:04.1f}"


@register.filter
def age(moment: datetime | None) -> str:
    """Without the comma between hours and minutes, which is wrong in Chinese and Korean."""
    return re.sub("[,，] ?", " ", timesince(moment)) if moment else ""


@register.filter
def number(value: int) -> str:
    return f"{value:,}"


@register.filter
def percent(part: float, whole: float | None = 1) -> str:
    return f"{100 * part / whole:.2f}%" if whole else "0%"


def standing(video: Video, status: Status, for_uploader: bool = False) -> tuple[str, str]:
    """The style and the words for a video's state. It is called clean only if it has met today's keywords."""
    if video.state == State.WAITING and video.scan.status == ScanStatus.SCANNING:
        return "waiting", gettext("Reading")
    if video.state in (State.CLEAN, State.UNCHECKED) and video.revision != status.revision:
        return "waiting", gettext("Checking new keywords")
    if video.undecided and for_uploader:
        return "review", gettext("In review")
    return video.state, video.get_state_display()


@register.simple_tag(takes_context=True)
def state_badge(context: template.Context, video: Video) -> SafeString:
    style, words = standing(video, context["status"], for_uploader=not context["user"].moderates)
    return format_html('<span class="badge {}">{}</span>', style, words)


@register.simple_tag(takes_context=True)
def overdue_badge(context: template.Context, video: Video) -> str:
    if not deadlines.is_overdue(video, context["status"].site.deadlines):
        return ""
    return format_html('<span class="badge violation">{}</span>', gettext("Overdue"))
