"""A video's own bytes, its preview and its evidence pictures."""

from pathlib import PurePosixPath
from uuid import UUID

from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.templatetags.static import static

from captions.errors import VideoError
from moderation import storage
from moderation.access.roles import Request
from moderation.models import Decision, Detection, Part, Preview, ScanStatus, Video
from moderation.services.media import pictures, previews, stills
from moderation.web.responses import ranges


def play(request: Request, uid: UUID) -> HttpResponseBase:
    video = get_object_or_404(Video.objects.exclude(file=""), uid=uid)
    if "preview" in request.GET and video.has_preview:
        return ranges.respond(request, video.preview_path, "video/mp4")
    return ranges.respond(request, str(video.file), video.media_type or "application/octet-stream")


def original(request: Request, uid: UUID) -> HttpResponseBase:
    video = get_object_or_404(Video.objects.exclude(file=""), uid=uid)
    name = PurePosixPath(video.name).name
    file = ranges.opened(str(video.file))
    return FileResponse(file, as_attachment=True, filename=name, content_type="application/octet-stream")


def preview(request: Request, uid: UUID) -> HttpResponse:
    """Says how far the preview is. A POST asks for one, from a browser that cannot play the original after all."""
    if request.method == "POST":
        previews.request(Video.objects.filter(uid=uid), urgent=True)
    video = get_object_or_404(Video, uid=uid)
    status = Preview.objects.filter(video=video).values_list("status", flat=True).first()
    return JsonResponse({"preview": status if video.file else ScanStatus.FAILED})


def picture(request: Request, uid: UUID, pk: int, part: int, kind: str) -> HttpResponseBase:
    detection = get_object_or_404(Detection.objects.select_related("video"), video__uid=uid, pk=pk)
    return _part_picture(detection, part, kind)


def moment_picture(request: Request, uid: UUID, pk: int, part: int, kind: str) -> HttpResponseBase:
    decision = get_object_or_404(Decision.objects.select_related("video"), video__uid=uid, pk=pk)
    return _part_picture(decision, part, kind)


def _part_picture(source: Detection | Decision, part: int, kind: str) -> HttpResponseBase:
    parts = source.parts or []
    if part >= len(parts) or kind not in stills.SIDES:
        raise Http404
    return _jpeg(source.video, parts[part], kind)


def poster(request: Request, uid: UUID) -> HttpResponseBase:
    return _jpeg(get_object_or_404(Video, uid=uid), None, "thumb")


def _jpeg(video: Video, part: Part | None, kind: str) -> HttpResponseBase:
    try:
        file = storage.open(pictures.picture(video, part, kind))
    except (VideoError, OSError):
        return redirect(static("no-picture.svg"))
    return FileResponse(file, content_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})
