"""Spot checks: doing one after the other, and ruling on disagreements."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from moderation.access.roles import Request
from moderation.models import Decision, Detection, ListAction, Severity, SpotCheck, Verdict, Video
from moderation.services.deciding import checks, review
from moderation.web.desk import evidence
from moderation.web.desk.blind import UNDOABLE
from moderation.web.forms.decisions import AnswerForm, RulingForm
from moderation.web.responses.paging import paginate
from moderation.web.views.desk.clips import DETECTIONS_A_PAGE, player


def index(request: Request) -> HttpResponse:
    held = checks.held_by(request.user).count()
    context: dict[str, Any] = {"held": held, "waiting": held + checks.offered_to(request.user).count()}
    if request.user.is_admin and not held:
        disputes = SpotCheck.disputes().select_related("video", "checker", "decider").order_by("pk")
        context["page"] = paginate(request, disputes)
        if request.session.get(UNDOABLE) in [str(check.uid) for check in context["page"].rows]:
            del request.session[UNDOABLE]
    return render(request, "checks/index.html", context)


@require_POST
def next_check(request: Request) -> HttpResponse:
    return redirect(checks.take_next(request.user) or "checks")


@require_POST
def leave(request: Request, uid: UUID) -> HttpResponse:
    """Skips the check, or stops checking."""
    if "skip" in request.POST:
        checks.give_up(request.user, SpotCheck.objects.filter(uid=uid))
        return next_check(request)
    checks.give_up(request.user, SpotCheck.objects.all())
    address = request.POST.get("next", "")
    is_local = address.startswith("/") and url_has_allowed_host_and_scheme(address, None)
    return redirect(address if is_local else "checks")


@require_POST
def claim(request: Request, uid: UUID) -> HttpResponse:
    """Renews the claim. Leaving the page does not release it, so that verdicts stay hidden."""
    claimed = checks.renew(request.user, SpotCheck.objects.filter(uid=uid))
    return JsonResponse({"claimed": claimed.isoformat() if claimed else None})


def _evidence(request: Request, check: SpotCheck, video: Video) -> dict[str, Any]:
    """The hits and the transcript, without any trace of what people or a blocking list made of them."""
    judged = Decision.evidence.through.objects.filter(decision=check.decision_id or 0).values("detection")
    hits = Detection.objects.filter(Q(withdrawn=False) | Q(pk__in=judged), video=video)
    detections = list(hits.exclude(action=ListAction.RECORD).order_by("start", "pk"))
    spans = defaultdict(list)
    for hit in detections:
        hit.verdict, hit.false_match, hit.withdrawn, hit.severity = "", False, False, Severity.MEDIUM
        for part in hit.parts:
            spans[part["text"]].append(part["span"])
    groups = evidence.groups(detections)
    firsts_first = [group[0] for group in groups] + [hit for group in groups for hit in group[1:]]
    shown = paginate(request, firsts_first, DETECTIONS_A_PAGE)
    context = player(video)
    return context | {
        "check": check,
        "video": video,
        "page": shown,
        "detection_count": len(detections),
        "groups": evidence.groups(shown.rows),
        "note_key": f"note:{request.user.uid}:{request.path}",
        "transcript": [line._replace(spans=spans[line.caption.text]) for line in context["transcript"]],
    }


def page(request: Request, uid: UUID) -> HttpResponse:
    row = SpotCheck.objects.filter(uid=uid)
    check = row.select_related("video").first() if checks.renew(request.user, row) else None
    if not check or not check.video:
        messages.info(request, _("This check has been answered, or is no longer yours."))
        return redirect("checks")
    form = AnswerForm(initial={"reason": check.reason, "note": check.note})  # They are filled after an undo.
    return render(request, "checks/check.html", _evidence(request, check, check.video) | {"form": form})


@require_POST
def answer(request: Request, uid: UUID) -> HttpResponse:
    choices = AnswerForm(request.POST).choices()
    try:
        checks.answer(request.user, uid, **choices)
    except review.Refused as refusal:
        messages.error(request, str(refusal))
    else:
        request.session[UNDOABLE] = str(uid)
        messages.success(request, _("Check saved: %(verdict)s") % {"verdict": Verdict(choices["verdict"]).label})
    return next_check(request)


@require_POST
def undo(request: Request, uid: UUID) -> HttpResponse:
    try:
        if request.session.get(UNDOABLE) != str(uid):
            raise review.Refused(_("There is nothing to undo."))
        del request.session[UNDOABLE]
        checks.undo(request.user, uid)
    except review.Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(checks.held_by(request.user).first() or "checks")
    return redirect("check", uid)


def dispute(request: Request, uid: UUID) -> HttpResponse:
    check = SpotCheck.disputes().filter(uid=uid).select_related("video", "checker").first()
    if not check or not check.video:
        messages.info(request, _("This disagreement has been settled."))
        return redirect("checks")
    checks.note_seen(request.user, check.video)
    context = {
        "form": RulingForm(),
        "obstacle": checks.obstacle(request.user, check),
        "decisions": Decision.not_undone().filter(video=check.video).select_related("user").order_by("-pk"),
    }
    return render(request, "checks/dispute.html", _evidence(request, check, check.video) | context)


@require_POST
def rule(request: Request, uid: UUID) -> HttpResponse:
    choices = RulingForm(request.POST).choices()
    try:
        checks.rule(request.user, uid, **choices)
    except review.Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("dispute", uid) if SpotCheck.disputes().filter(uid=uid).exists() else redirect("checks")
    messages.success(request, _("Ruling saved: %(verdict)s") % {"verdict": Verdict(choices["verdict"]).label})
    return redirect("checks")
