import pytest
from django.conf import settings
from django.urls import reverse

from captions.caption import Unread
from captions.geometry import Box
from moderation import storage
from moderation.models import AuditEntry, Batch, Scan, ScanStatus, State, StoredCaption, Video
from moderation.queues import Job
from moderation.services import search
from tests.helpers import making
from tests.helpers.forms import submit


def test_an_upload_is_queued_read_and_flagged(uploader, work, django_capture_on_commit_callbacks):
    making.keyword_list("加微信")
    with django_capture_on_commit_callbacks(execute=True):
        video = making.upload(uploader, "folder/demo.mp4", making.DEMO.read_bytes()).video
    assert Job.scans.queue.count == 1
    work()
    video = making.fresh(video)
    assert (video.name, video.state, video.scan.status) == ("folder/demo.mp4", State.REVIEW, ScanStatus.COMPLETE)
    assert video.detections.get(term="加微信").start == pytest.approx(2.0, abs=0.2)


@pytest.mark.parametrize("data", [b"", b"just text", b"ffconcat version 1.0\nfile other.mp4\n"])
def test_what_is_no_video_is_refused_by_name_and_not_kept(uploader, data):
    upload = making.upload(uploader, "notes.mp4", data)
    page = uploader.get(upload.batch.get_absolute_url()).text
    assert upload.refusal
    assert "notes.mp4" in page
    assert upload.refusal in page
    assert not Video.objects.exists()
    assert not list(settings.FILE_UPLOAD_TEMP_DIR.iterdir())


def test_the_same_bytes_are_one_video_under_each_senders_name(uploader, moderator):
    first = making.upload(moderator, "theirs.mp4", making.DEMO.read_bytes())
    second = making.upload(uploader, "mine.mp4", making.DEMO.read_bytes())
    assert first.video == second.video
    assert "theirs.mp4" not in uploader.get(second.batch.get_absolute_url()).text


def test_a_caption_comes_back_from_the_database_as_it_went_in(site):
    line = making.caption("加微信 😀", runners_up={1: "徽徵"}, velocity=(-80.5, 0.0), stream=1, subtitle=True)
    making.video(line)
    assert StoredCaption.objects.get().unpack() == line


def test_a_video_that_fails_goes_before_a_person_and_can_be_retried(moderator, work):
    video = making.unread_video()
    storage.write(video.file.name, b"")
    work()
    assert (making.fresh(video).state, making.fresh(video).scan.status) == (State.REVIEW, ScanStatus.FAILED)
    assert "The file is empty." in moderator.get(reverse("queue")).text

    storage.write(video.file.name, making.DEMO.read_bytes())
    moderator.post(reverse("retry_batch", args=[Batch.objects.get().uid]))
    work()
    assert (making.fresh(video).scan.status, making.fresh(video).scan.reason) == (ScanStatus.COMPLETE, "")


@pytest.mark.parametrize(
    ("reading", "words"),
    [({"reason": "Cut short."}, "Cut short."), ({"unread": [Unread(1, 2, 1.5, Box(5, 5, 90, 20))]}, "Unread text")],
)
def test_what_was_not_read_is_never_clean(moderator, work, reading, words):
    video = making.video("hello", **reading)
    making.keyword_list("casino")
    work()
    assert words in moderator.get(reverse("queue")).text
    making.decide(moderator, video, "cleared")
    assert making.fresh(video).state == State.CLEARED


def test_a_video_is_called_clean_only_once_it_has_met_the_keywords(moderator, work):
    def label():
        return moderator.get(reverse("queue"), {"state": "all"}).text.split('class="standing"')[1]

    making.video("hello")
    assert "Not checked: no active keywords" in label()
    making.keyword_list("casino")
    assert "Checking new keywords" in label()
    work()
    assert "No keywords found" in label()


def test_cancelling_spares_a_video_that_another_batch_waits_for(uploader, moderator, work):
    mine = making.upload(uploader, "shared.mp4", making.DEMO.read_bytes())
    making.upload(moderator, "shared.mp4", making.DEMO.read_bytes())
    own = making.unread_video(batch=mine.batch)
    uploader.post(reverse("cancel_batch", args=[mine.batch.uid]))
    work()
    assert making.fresh(own).state == State.CANCELLED
    assert making.fresh(mine.video).scan.status == ScanStatus.COMPLETE


def test_retry_and_cancel_do_not_take_a_video_out_of_review(uploader):
    video = making.video(sender=uploader.user, reason="Cut short.")
    for step in ("retry_batch", "cancel_batch"):
        uploader.post(reverse(step, args=[Batch.objects.get().uid]))
        assert making.fresh(video).state == State.REVIEW


def test_the_thorough_setting_reaches_the_scan(admin, work):
    submit(admin, reverse("settings"), thorough=True)
    making.unread_video()
    work()
    assert Scan.objects.filter(thorough=True, status=ScanStatus.COMPLETE).exists()


def test_deleting_a_video_leaves_only_the_audit_log(admin, django_capture_on_commit_callbacks):
    keyword_list = making.keyword_list("casino")
    video = making.video("casino")
    admin.get(reverse("poster", args=[video.uid]))
    making.decide(admin, video, "violation")
    admin.post(reverse("undo"))
    with django_capture_on_commit_callbacks(execute=True):
        admin.post(reverse("delete_video", args=[video.uid]))
    assert not list(storage.files(video.folder))
    assert not StoredCaption.objects.exists()
    assert not search.find("casino", 10)
    assert keyword_list.terms.get().hits == 0
    assert AuditEntry.objects.filter(subject_uid=video.uid).count() == 3


def test_pages_and_the_health_check_say_when_no_worker_is_alive(uploader):
    assert "No worker is running" in uploader.get(reverse("uploads")).text
    answer = uploader.get(reverse("health"))
    assert (answer.status_code, answer.json()) == (503, {"database": True, "queue": True, "worker": False})
