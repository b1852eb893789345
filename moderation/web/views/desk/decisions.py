"""Deciding clips, and moving from one to the next. The queue's filters travel along in the address."""

from collections import Counter
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.signals import user_logged_out
from django.core.exceptions import BadRequest
from django.dispatch import receiver
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from moderation.access.roles import Request
from moderation.models import Decision, Detection, State, User, Verdict, Video
from moderation.models.content.videos import UNDECIDED
from moderation.services.deciding import copies, review
from moderation.services.terms import keywords
from moderation.web.admin import trials
from moderation.web.desk import copies as shown_copies
from moderation.web.desk import notes
from moderation.web.filters import VideoFilter, own_queue
from moderation.web.forms.decisions import DecisionForm
from moderation.web.forms.lists import PhraseForm

UNDO_STEPS = 20
REMEMBERED_SKIPS = 200


def _address(request: Request, target: Video | None) -> str:
    return reverse("clip" if target else "queue", args=[target.uid] if target else [], query=request.GET)


def _go(request: Request, target: Video | None) -> HttpResponse:
    return redirect(_address(request, target))


def _advance(request: Request) -> HttpResponse:
    """Opens the first clip in the queue that nobody else has and this user has not skipped, nor a copy of it."""
    query = (request.GET or own_queue(request.user)).copy()
    if not (query.get("state") == State.ESCALATED and request.user.is_admin):
        query["state"] = State.REVIEW
    skipped = request.session.get("skipped", [])
    skipped_groups = Video.objects.filter(pk__in=skipped).exclude(group=None).values_list("group", flat=True)
    groups = [*skipped_groups, *copies.taken_groups(request.user)]
    queue = VideoFilter(query).rows.exclude(pk__in=skipped).exclude(group__in=groups)
    if not (video := review.claim_next(request.user, queue)):
        request.session.pop("skipped", None)
        messages.info(request, _("There is no other video for you to review."))
    return _go(request, video)


def _seen(request: Request, field: str = "video") -> dict[UUID, int]:
    """The videos that the page showed, each with the version it had then."""
    try:
        return {UUID(uid): int(version) for uid, version in (v.split(":") for v in request.POST.getlist(field))}
    except ValueError as error:
        raise BadRequest(error) from None


@require_POST
def next_clip(request: Request) -> HttpResponse:
    if "skip" in request.POST:
        skipped = Video.objects.filter(uid__in=_seen(request))
        review.release(skipped.filter(claimed_by=request.user))
        earlier = request.session.get("skipped", [])[-REMEMBERED_SKIPS:]
        request.session["skipped"] = [*earlier, *skipped.values_list("pk", flat=True)]
    else:
        request.session.pop("skipped", None)
    return _advance(request)


@require_POST
def claim(request: Request, uid: UUID) -> HttpResponse:
    """Renews an open page's claim, gives it up when the page is left, or takes the clip from a colleague.

    A page gives up only the claim that it made, by its time: after a reload, the new page's claim must stand.
    """
    video, take_over = Video.objects.filter(uid=uid).first(), "take_over" in request.POST
    claimed = None
    if video and "release" in request.POST:
        if video.claimed and video.claimed.isoformat() == request.POST["release"]:
            review.release(Video.objects.filter(pk=video.pk, claimed_by=request.user, claimed=video.claimed))
    elif video and video.undecided and review.may_decide(request.user, video):
        claimed = review.claim(request.user, video, take_over)
    if not take_over:
        return JsonResponse({"claimed": claimed.isoformat() if claimed else None})
    if not video:
        messages.error(request, _("This video has been deleted."))
    return _go(request, video)


@receiver(user_logged_out)
def release_claims(user: User | None, **signal: object) -> None:
    if user:
        review.release_all(user)


def _describe(decisions: list[Decision]) -> str:
    verdict = decisions[0].get_verdict_display()
    return f"{verdict}: {decisions[0].video}" if len(decisions) == 1 else f"{verdict} ×{len(decisions)}"


def _saved(request: Request, decisions: list[Decision]) -> None:
    request.session["undo"] = [*request.session.get("undo", []), [d.pk for d in decisions]][-UNDO_STEPS:]
    messages.success(request, _describe(decisions), extra_tags="undoable")


def _decide_with_copies(request: Request, video: Video, choices: dict[str, Any]) -> list[Decision]:
    versions = _seen(request, "copy") if choices["verdict"] in copies.SHARED_VERDICTS else {}
    shown = {copy.pk: versions[copy.uid] for copy in video.copies.filter(uid__in=versions)}
    decisions = copies.decide(request.user, video, _seen(request).get(video.uid, -1), shown, **choices)
    if left_out := len(shown.keys() - {decision.video_id for decision in decisions}):
        words = _(
            "Copies left out, because they have a reason of their own, have changed or are being reviewed: %(count)s."
        )
        messages.info(request, words % {"count": left_out})
    return decisions


@require_POST
def decide(request: Request, uid: UUID) -> HttpResponse:
    video, choices = Video.objects.filter(uid=uid).first(), DecisionForm(request.POST).choices()
    try:
        if not video:
            raise review.Deleted
        _saved(request, _decide_with_copies(request, video, choices))
    except review.Deleted as refusal:
        messages.error(request, str(refusal))
        video = None
    except review.Refused as refusal:
        messages.error(request, str(refusal))
        notes.hand_back(request, reverse("clip", args=[uid]), choices["reason"], choices["note"])
        return _go(request, video)
    return _advance(request) if "advance" in request.POST else _go(request, video)


def _warning(video: Video, verdict: str) -> str:
    """Why the verdict may not be meant for a video that was only ticked in a list. Empty if there is no doubt."""
    if video.undecided or video.state == verdict:
        return ""
    if video.state in (State.VIOLATION, State.CLEARED):
        return video.state
    if video.state != State.CLEAN:
        return "unchecked"
    return "" if verdict == Verdict.CLEARED else "clean"


@require_POST
def decide_many(request: Request) -> HttpResponse:
    choices, versions = DecisionForm(request.POST).choices(), _seen(request)
    videos = list(Video.objects.filter(uid__in=versions))
    warnings = {video: warning for video in videos if (warning := _warning(video, choices["verdict"]))}
    confirmed = request.POST.get("confirmed")
    grouped = not confirmed and (request.GET.get("state") or State.REVIEW) in UNDECIDED
    with_copies = shown_copies.behind_rows(request.user, videos) if grouped else {}
    if (warnings or with_copies) and not confirmed:
        context = {
            "with_copies": with_copies,
            "choices": choices,
            "verdict": Verdict(choices["verdict"]).label,
            "versions": versions,
            "counts": dict(Counter(warnings.values())),
            "total": len(videos),
            "others": len(videos) - len(warnings),
        }
        return render(request, "review/confirm.html", context)

    if deleted := len(versions) - len(videos):
        messages.error(request, _("Videos that have been deleted were left out: %(count)s.") % {"count": deleted})
    decisions = []
    for video in videos:
        if video in warnings and confirmed != "all":
            continue
        try:
            decisions += _decide_with_copies(request, video, choices)
        except review.Refused as refusal:
            messages.error(request, f"{video}: {refusal}")
            notes.hand_back(request, reverse("queue"), choices["reason"], choices["note"])
    if decisions:
        _saved(request, decisions)
    return _go(request, None)


@require_POST
def undo(request: Request) -> HttpResponse:
    """A page names the step that it offers to undo, so that sending it twice cannot take back an earlier one too."""
    *earlier, last = request.session.get("undo") or [[]]
    if not last:
        messages.info(request, _("There is nothing to undo."))
        return _go(request, None)
    if request.POST.get("step") not in (None, str(last[0])):
        messages.error(request, _("Not undone: you have decided or undone something since that page was loaded."))
        return _go(request, None)
    request.session["undo"] = earlier
    decisions = []
    for decision_id in last:
        try:
            decisions.append(review.undo(request.user, decision_id))
        except review.Refused as refusal:
            messages.error(request, str(refusal))
    if not decisions:
        return _go(request, None)
    groups = {decision.video.group_id for decision in decisions}
    video = decisions[0].video if len(decisions) == 1 or (len(groups) == 1 and None not in groups) else None
    messages.success(request, _("Undone: %(decision)s") % {"decision": _describe(decisions)})
    path = video.get_absolute_url() if video else reverse("queue")
    notes.hand_back(request, path, decisions[0].reason, decisions[0].note)
    return _go(request, video)


def _detection(uid: UUID, pk: int) -> Detection:
    if detection := Detection.objects.exclude(term="").filter(video__uid=uid, pk=pk).first():
        return detection
    raise review.Refused(_("Not saved: this hit or its video has been deleted."))


def _reload(request: Request, uid: UUID) -> HttpResponse:
    """Has the page's script load the clip again, or the queue if the clip is gone."""
    return JsonResponse({"location": _address(request, Video.objects.filter(uid=uid).first())})


@require_POST
def false_match(request: Request, uid: UUID, pk: int) -> HttpResponse:
    is_false = request.POST.get("false") == "true"
    try:
        detection = _detection(uid, pk)
        version = review.mark_false(request.user, detection, is_false, _seen(request).get(uid))
    except review.Refused as refusal:
        messages.error(request, str(refusal))
        return _reload(request, uid)
    # A hit that was already judged may now have another verdict.
    return _reload(request, uid) if detection.verdict else JsonResponse({"video": f"{uid}:{version}"})


@require_POST
def allow_phrase(request: Request, uid: UUID, pk: int) -> HttpResponse:
    form = PhraseForm(request.POST)
    if not form.is_valid():
        return JsonResponse({"error": form.errors["text"][0]})
    phrase = form.cleaned_data["text"]
    try:
        detection = _detection(uid, pk)
        if not trials.clears(phrase, detection):
            return JsonResponse({"error": _("The phrase must be in the caption and contain the highlighted words.")})
        review.mark_false(request.user, detection, True, _seen(request).get(uid))
    except review.Refused as refusal:
        messages.error(request, str(refusal))
        return _reload(request, uid)
    keywords.allow(request.user, [phrase])
    messages.success(request, _("“%(phrase)s” is now allowed.") % {"phrase": phrase})
    return JsonResponse({})
