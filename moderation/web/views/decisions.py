"""Deciding clips, and moving from one to the next. The queue's filters travel along in the address."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from moderation.access.roles import Request
from moderation.models import Decision, Detection, State, Video
from moderation.services import keywords, review
from moderation.web import trials
from moderation.web.filters import VideoFilter
from moderation.web.forms.decisions import DecisionForm
from moderation.web.forms.lists import PhraseForm

UNDO_STEPS = 20
REMEMBERED_SKIPS = 200


def _go(request: Request, target: Video | None) -> HttpResponse:
    return redirect(reverse("clip" if target else "queue", args=[target.uid] if target else [], query=request.GET))


def _advance(request: Request) -> HttpResponse:
    """Opens the first clip in the queue that nobody else has, and that this user has not skipped."""
    query = request.GET.copy()
    if not (query.get("state") == State.ESCALATED and request.user.is_admin):
        query["state"] = State.REVIEW
    queue = VideoFilter(query).rows.exclude(pk__in=request.session.get("skipped", []))
    if not (video := review.claim_next(request.user, queue)):
        review.release(Video.objects.filter(claimed_by=request.user))
        request.session.pop("skipped", None)
        messages.info(request, _("There is no other clip for you to review."))
    return _go(request, video)


@require_POST
def next_clip(request: Request) -> HttpResponse:
    skipped = Video.objects.filter(claimed_by=request.user).values_list("pk", flat=True)
    earlier = request.session.get("skipped", [])[-REMEMBERED_SKIPS:]
    request.session["skipped"] = [*earlier, *skipped] if "skip" in request.POST else []
    return _advance(request)


@require_POST
def claim(request: Request, uid: UUID) -> HttpResponse:
    """Renews an open page's claim, gives it up when the page is left, or takes the clip from a colleague."""
    video = get_object_or_404(Video, uid=uid)
    mine = Video.objects.filter(pk=video.pk, claimed_by=request.user)
    if "take_over" in request.POST:
        if review.may_decide(request.user, video):
            review.claim(request.user, video, take_over=True)
        return _go(request, video)
    if "release" in request.POST:
        review.release(mine)
    else:
        review.renew(mine)
    return HttpResponse(status=204)


def _choices(request: Request) -> dict[str, str]:
    form = DecisionForm(request.POST)
    if not form.is_valid():
        raise BadRequest(form.errors.as_text())
    return form.cleaned_data


def _remember(request: Request, decisions: list[Decision]) -> None:
    request.session["undo"] = [*request.session.get("undo", []), [d.pk for d in decisions]][-UNDO_STEPS:]


def _seen(request: Request) -> list[tuple[UUID, int]]:
    """The videos that the page showed, each with the version it had then."""
    try:
        return [(UUID(uid), int(version)) for uid, version in (v.split(":") for v in request.POST.getlist("video"))]
    except ValueError as error:
        raise BadRequest(error) from None


@require_POST
def decide(request: Request, uid: UUID) -> HttpResponse:
    video, choices = get_object_or_404(Video, uid=uid), _choices(request)
    try:
        decision = review.decide(request.user, video.pk, dict(_seen(request)).get(uid, -1), **choices)
    except review.Refused as refusal:
        messages.error(request, str(refusal))
        request.session["unsaved"] = choices
        return _go(request, video)
    _remember(request, [decision])
    messages.success(request, f"{decision.get_verdict_display()}: {video}", extra_tags="undoable")
    return _advance(request) if "advance" in request.POST else _go(request, video)


@require_POST
def decide_many(request: Request) -> HttpResponse:
    choices, versions = _choices(request), dict(_seen(request))
    decisions = []
    for video in Video.objects.filter(uid__in=versions):
        try:
            decisions.append(review.decide(request.user, video.pk, versions[video.uid], **choices))
        except review.Refused as refusal:
            messages.error(request, f"{video}: {refusal}")
    if decisions:
        _remember(request, decisions)
        messages.success(request, f"{decisions[0].get_verdict_display()} ×{len(decisions)}", extra_tags="undoable")
    return _go(request, None)


@require_POST
def undo(request: Request) -> HttpResponse:
    *request.session["undo"], last = request.session.get("undo") or [[]]
    videos = []
    for decision_id in last:
        try:
            videos.append(review.undo(request.user, decision_id))
        except review.Refused as refusal:
            messages.error(request, str(refusal))
    if videos:
        messages.success(request, _("Undone."))
    elif not last:
        messages.info(request, _("There is nothing to undo."))
    return _go(request, videos[0] if len(videos) == 1 else None)


@require_POST
def false_match(request: Request, uid: UUID, pk: int) -> HttpResponse:
    detection = get_object_or_404(Detection.objects.exclude(term=""), video__uid=uid, pk=pk)
    review.mark_false(request.user, detection, request.POST.get("false") == "true")
    return HttpResponse(status=204)


@require_POST
def allow_phrase(request: Request, uid: UUID, pk: int) -> HttpResponse:
    detection = get_object_or_404(Detection.objects.exclude(term=""), video__uid=uid, pk=pk)
    form = PhraseForm(request.POST)
    if not form.is_valid():
        return JsonResponse({"error": form.errors["text"][0]})
    phrase = form.cleaned_data["text"]
    if not trials.clears(phrase, detection):
        return JsonResponse({"error": _("The phrase must stand in the caption and hold the highlighted words.")})
    review.mark_false(request.user, detection, True)
    keywords.allow(request.user, [phrase])
    messages.success(request, _("“%(phrase)s” is now allowed.") % {"phrase": phrase})
    return JsonResponse({})
