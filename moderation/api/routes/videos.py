"""Sending videos, and asking what was found in them."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID

from django.conf import settings
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja.files import UploadedFile
from ninja.params import File, Form, Query
from ninja.responses import Status
from ninja.router import Router
from ninja.schema import Schema
from pydantic import AfterValidator, AwareDatetime, Field

from captions.errors import FrameTooLarge, TooLarge, TooLong, VideoError
from moderation.access.problems import Problem
from moderation.api import video_shapes as shapes
from moderation.api.auth import ADMIN, MODERATOR, UPLOADER, Bearer, Call
from moderation.api.shapes import Paging, answers
from moderation.models import Batch, Role, ScanStatus, State, Upload, User, Video
from moderation.models.content.detections import EVIDENCE, LONGEST_VALUE
from moderation.models.content.uploads import by_id
from moderation.services.matching import detecting, rematching
from moderation.services.uploads import fetching, intake
from moderation.webhooks import downloading, outbound, reports

router = Router(tags=["Videos"], auth=UPLOADER)
REFUSALS = {TooLarge: (413, "too_large"), TooLong: (422, "too_long"), FrameTooLarge: (422, "frame_too_large")}
# A zone's offset must not overflow the calendar.
EARLIEST, LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)
Moment = Annotated[AwareDatetime, AfterValidator(lambda moment: min(max(moment, EARLIEST), LATEST).astimezone(UTC))]


class NewUpload(Schema):
    url: str = Field("", max_length=8000, description="In place of `file`: where a worker is to fetch the video.")
    reference: str = Field("", max_length=255, description="What your own system calls the video.")
    account: str = Field("", max_length=255, description="Who posted it.")
    title: str = Field("", max_length=1000)
    link: str = Field("", max_length=2000, description="Where a moderator can see the post. It is never fetched.")


class Listing(Paging):
    reference: str | None = Field(None, min_length=1, max_length=255)
    account: str | None = Field(None, min_length=1, max_length=255)
    sha256: str | None = Field(None, pattern="^[0-9a-f]{64}$")
    value: str | None = Field(None, max_length=LONGEST_VALUE, description="A hit's `value`. Not for the uploader role.")
    scan: ScanStatus | None = None
    flagged: bool | None = Field(None, description="False leaves out the videos that are still being read.")
    decision: Literal["violation", "cleared", "escalated"] | None = None
    state: State | None = None
    since: Moment | None = Field(None, description="First sent at this time or later.")
    until: Moment | None = Field(None, description="First sent before this time.")

    @property
    def of_post(self) -> Q:
        return _given(reference=self.reference, account=self.account)

    def videos(self, user: User) -> QuerySet[Video]:
        videos, uploads = Video.objects.all(), reports.visible_uploads(user)
        # An uploader must not learn when someone else sent the same bytes.
        times = _given(created__gte=self.since, created__lt=self.until)
        if user.moderates:
            videos = videos.filter(times)
        else:
            uploads = uploads.filter(times)
        if self.of_post or not user.moderates:
            videos = videos.filter(pk__in=uploads.filter(self.of_post).values("video"))
        if self.value and not user.moderates:
            raise Problem(403, "forbidden", "The filter `value` needs a token with the role moderator or above.")
        if self.value:
            videos = videos.filter(pk__in=detecting.with_value(self.value).values("video"))
        if self.flagged is not None:
            videos = videos.filter(reports.FLAGGED[self.flagged])
        if self.scan == ScanStatus.COMPLETE:  # Most are. Named directly, SQLite would sort them all.
            videos = videos.exclude(scan__status__in=set(ScanStatus) - {self.scan})
        elif self.scan:
            videos = videos.filter(scan__status=self.scan)
        by_state = _given(state=self.state) & _given(state=self.decision)
        return videos.filter(by_state, _given(sha256=self.sha256))


def _given(**lookups: object) -> Q:
    return Q(**{lookup: value for lookup, value in lookups.items() if value is not None})


def _one(user: User, uid: UUID) -> QuerySet[Video]:
    video = by_id(uid)
    return video if user.moderates else video.filter(Exists(reports.visible_uploads(user).filter(video=OuterRef("pk"))))


def report(user: User, uid: UUID) -> reports.Report:
    """Never waits for a rematch, nor answers from the lists as they were before it."""
    rematching.catch_up(_one(user, uid))
    video = get_object_or_404(reports.load(_one(user, uid)))
    shown = reports.describe([video], reports.findings([video]), user)[0]
    return shown if video.uid == uid else _for_upload(user, shown, reports.visible_uploads(user).get(alias=uid))


def _for_upload(user: User, shown: reports.Report, upload: Upload) -> reports.Report:
    """The report with the upload's post, under the id that the upload was given."""
    if not upload.alias:
        return shown | upload.post
    aliased = reports.under_alias(shown, upload)
    if user.moderates or reports.visible_uploads(user).filter(video=upload.video_id, alias=None).exists():
        return aliased
    return aliased | {"same_as": None}  # It would tell an uploader that someone else had sent the same bytes.


def _batch(sender: User) -> Batch:
    """A program sends no batches, so its uploads are gathered by the day."""
    name = f"API {timezone.now():%Y-%m-%d}"
    latest = sender.batches.first()
    if latest and latest.name == name and not latest.full:
        return latest
    return sender.batches.create(name=name)


@router.post("", auth=Bearer(Role.UPLOADER, settings.MAX_UPLOAD_BYTES), response=answers(201, shapes.Video, 503, 507))
def upload_video(request: Call, form: Form[NewUpload], file: File[UploadedFile | None] = None) -> object:
    """Takes a `file`, or a `url`. Once this has answered, the video will be read to its end or put before a person.

    Sending the same bytes again is safe: they are stored and read once, and the answer holds what is known by then.
    """
    post = form.model_dump(exclude={"url"})
    if bool(file) == bool(form.url) or "file" in request.POST or "url" in request.FILES:
        raise Problem(422, "invalid", "Send a form with either `file`, as a file, or `url`, as text.")
    upload = _admit(request.auth, file, post) if file else _request_fetch(request.auth, form.url, post)
    assert upload.video
    return Status(201, report(request.auth, upload.video.uid) | upload.post | {"name": upload.name})


def _admit(sender: User, file: UploadedFile, post: dict[str, str]) -> Upload:
    path = Path(file.temporary_file_path())  # type: ignore[attr-defined]
    try:
        return intake.admit(_batch(sender), file.name or "", path, **post)
    except VideoError as error:
        raise Problem(*REFUSALS.get(type(error), (422, "not_a_video")), str(error)) from None


def _request_fetch(sender: User, url: str, post: dict[str, str]) -> Upload:
    try:
        downloading.check(url)
    except outbound.Refused as error:
        raise Problem(422, "url_refused", f"url: {error}") from None
    return fetching.request(_batch(sender), url, **post)


@router.get("", response=answers(200, shapes.Videos))
def list_videos(request: Call, listing: Query[Listing]) -> object:
    """Newest first. Go on until `next` is null: a page may be short while a change of the lists takes effect."""
    videos = listing.videos(request.auth)

    def show(rows: list[Video]) -> list[reports.Report]:
        ids = [row.pk for row in rows]
        rematching.catch_up(Video.objects.filter(pk__in=ids))
        rows = list(reports.load(videos.filter(pk__in=ids)).order_by("-pk"))
        described = reports.describe(rows, reports.findings(rows), request.auth)
        if listing.of_post or not request.auth.moderates:
            asked = reports.visible_uploads(request.auth).filter(listing.of_post, video__in=ids)
            latest = Upload.objects.filter(pk__in=asked.values("video").annotate(last=Max("pk")).values("last"))
            by_video: dict[int | None, reports.Report] = {
                row.pk: shown for row, shown in zip(rows, described, strict=True)
            }
            for upload in latest.filter(video__in=by_video):
                if listing.of_post or upload.alias:
                    by_video[upload.video_id] = _for_upload(request.auth, by_video[upload.video_id], upload)
            described = list(by_video.values())
        return described

    return listing.page(videos.only("pk"), show)


@router.get("/{uuid:id}", response=answers(200, shapes.Video))
def get_video(request: Call, id: UUID) -> object:
    return report(request.auth, id)


@router.delete("/{uuid:id}", auth=ADMIN, response=answers(204, None))
def delete_video(request: Call, id: UUID) -> object:
    """Removes its files, captions and decisions, for all who sent it. The audit log keeps what happened to it."""
    intake.delete(request.auth, get_object_or_404(by_id(id)))
    return Status(204, None)


@router.get("/{uuid:id}/detections", auth=MODERATOR, response=answers(200, shapes.Detections))
def list_detections(request: Call, id: UUID, paging: Query[Paging]) -> object:
    """All hits, in the order in which they were found. A report holds at most 100 of them."""
    rematching.catch_up(by_id(id))
    hits = get_object_or_404(by_id(id)).detections.filter(EVIDENCE).exclude(term="")
    return paging.page(hits, lambda rows: [reports.describe_detection(row) for row in rows], newest_first=False)


@router.get("/{uuid:id}/uploads", response=answers(200, shapes.Uploads))
def list_uploads(request: Call, id: UUID, paging: Query[Paging]) -> object:
    """Each time that these bytes were sent, newest first. The uploader role sees only its own."""
    uploads = reports.visible_uploads(request.auth).filter(video=get_object_or_404(_one(request.auth, id)))
    return paging.page(
        uploads.select_related("batch__sender"),
        lambda rows: [u.post | {"name": u.name, "sender": str(u.batch.sender), "created": u.created} for u in rows],
    )
