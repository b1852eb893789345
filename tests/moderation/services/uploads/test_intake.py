"""A file is taken whole or not at all, and leaves nothing behind when it goes."""

import errno
import os
import shutil
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError
from django.db.models.functions import Now

from captions.errors import FrameTooLarge, TooLarge, TooLong, VideoError
from moderation import storage
from moderation.models import AuditEntry, Batch, Leftover, Scan, Upload, Video
from moderation.services.media import leftovers
from moderation.services.uploads import intake
from tests.helpers import making
from tests.helpers.clips import draw_clip
from tests.helpers.containers import HOUR, claim, slides


class Killed(BaseException):
    pass


@pytest.fixture
def admit(uploader):
    batch = Batch.objects.create(sender=uploader.user, name="batch")
    storage.delete_folder("videos")

    def admit(path=making.DEMO, **fields):
        with intake.copy_of(path) as copy:
            return intake.admit(batch, path.name, copy, **fields)

    return admit


def stored():
    return list(storage.files("videos"))


def nothing_is_kept():
    return not any([stored(), *(model.objects.exists() for model in (Video, Upload, Leftover))])


def raising(error):
    def fail(*args, **options):
        raise error

    return fail


def time_passes():
    Leftover.objects.update(due=Now() - timedelta(seconds=1))
    leftovers.sweep()


def test_an_accepted_file_stays_through_every_sweep(admit):
    upload = admit(reference="post-7")
    time_passes()
    assert (upload.reference, stored()) == ("post-7", [upload.video.file.name])
    with storage.open(upload.video.file.name) as file:
        assert file.read() == making.DEMO.read_bytes()


def test_each_cause_of_refusal_can_be_told_apart(admit, tmp_path, settings, limit):
    limit(long_side=320)
    (tmp_path / "notes.mp4").write_text("no video")
    cases = {
        VideoError: tmp_path / "notes.mp4",
        TooLong: claim(slides(tmp_path / "long.mp4", range(0, 13 * HOUR, 300)), 5),
        FrameTooLarge: draw_clip(tmp_path / "wide.mp4", seconds=0.1),
        TooLarge: making.DEMO,
    }
    settings.MAX_UPLOAD_BYTES = making.DEMO.stat().st_size - 1
    for cause, path in cases.items():
        with pytest.raises(VideoError) as caught:
            admit(path)
        assert caught.type is cause
    assert nothing_is_kept()


@pytest.mark.parametrize(("seconds", "claimed", "long"), [(3 * HOUR, 5, True), (100, 20 * HOUR, False)])
def test_a_film_is_known_by_its_real_length(admit, tmp_path, seconds, claimed, long):
    video = admit(claim(slides(tmp_path / "clip.mp4", range(0, seconds + 1, seconds // 100)), claimed)).video
    assert (video.scan.long, video.duration) == (long, pytest.approx(seconds, rel=0.02))


@pytest.mark.parametrize("step", ["file", "rows"])
def test_a_full_disk_leaves_neither_file_nor_row_and_the_file_can_be_sent_again(admit, monkeypatch, step):
    with monkeypatch.context() as patch:
        if step == "file":
            patch.setattr(storage, "put", raising(OSError(errno.ENOSPC, "full")))
        else:
            patch.setattr(Upload, "save", raising(OperationalError("full")))
        with pytest.raises((OSError, OperationalError)):
            admit()
    assert nothing_is_kept()
    assert [admit().video.file.name] == stored()


def test_uploads_leave_room_for_results(site, settings):
    with pytest.raises(OSError, match="full"):
        intake.check_room(shutil.disk_usage(settings.DATA_DIR).free - 1000)


def test_a_kill_between_storing_and_committing_leaves_no_rubbish_for_long(admit, monkeypatch):
    monkeypatch.setattr(leftovers, "keep", raising(Killed))
    monkeypatch.setattr(leftovers, "clear_now", lambda leftover: None)
    with pytest.raises(Killed):
        admit()
    leftovers.sweep()
    assert stored()  # It might still be on its way.
    time_passes()
    assert nothing_is_kept()


def test_an_upload_so_slow_that_it_was_swept_is_not_accepted(admit, monkeypatch):
    put = storage.put
    monkeypatch.setattr(storage, "put", lambda *args: (put(*args), time_passes()))
    with pytest.raises(OSError, match="too long"):
        admit()
    assert nothing_is_kept()


def test_the_same_file_arriving_while_it_is_stored_is_one_video(admit, monkeypatch):
    put, uploads = storage.put, []

    def put_and_meet_twin(*args):
        monkeypatch.undo()
        put(*args)
        uploads.append(admit())

    monkeypatch.setattr(storage, "put", put_and_meet_twin)
    uploads.append(admit())
    assert [upload.video for upload in uploads] == [Scan.objects.get().video] * 2
    assert stored() == [Video.objects.get().file.name]


def test_files_go_even_if_the_deletion_is_killed_or_a_picture_comes_late(admit):
    video = admit().video
    intake.delete(None, Video.objects.get())  # Within a test's transaction, nothing runs after the commit.
    intake.delete(None, video)
    Leftover.objects.filter(due__lt=Now() + timedelta(seconds=1)).update(due=Now() - timedelta(seconds=1))
    leftovers.sweep()
    assert not stored()
    storage.write(f"{video.folder}/late.jpg", b"picture")
    time_passes()
    assert not stored()
    assert AuditEntry.objects.filter(subject_uid=video.uid).count() == 1


def add(folder):
    output, status = StringIO(), 0
    try:
        call_command("add", folder, stdout=output, stderr=output)
    except SystemExit as end:
        status = end.code
    return status, output.getvalue()


def test_a_folder_is_added_once_with_refusals_named_and_its_files_untouched(site, tmp_path):
    (tmp_path / "旧").mkdir()
    for name in ("a.mp4", "旧/b.mp4", os.fsdecode(b"\xb9\xe3.mp4"), ".hidden.mp4", "旧/Thumbs.db"):
        shutil.copy(making.DEMO, tmp_path / name)
    (tmp_path / "notes.txt").write_text("no video")
    os.mkfifo(tmp_path / "pipe.mp4")
    before = {path: (path.stat().st_mode, path.stat().st_ctime_ns) for path in tmp_path.rglob("*")}
    status, output = add(tmp_path)
    assert status == 1
    assert "notes.txt: The file is not a video" in output
    assert "pipe.mp4: This is not a regular file" in output
    assert "3 queued, 0 added before, 2 refused." in output
    assert before == {path: (path.stat().st_mode, path.stat().st_ctime_ns) for path in tmp_path.rglob("*")}

    for name in ("notes.txt", "pipe.mp4"):
        (tmp_path / name).unlink()
    draw_clip(tmp_path / "new.mp4", seconds=0.1)
    assert add(tmp_path) == (0, "1 queued, 3 added before, 0 refused.\n")
    assert (Video.objects.count(), Upload.objects.filter(name="旧/b.mp4").count()) == (2, 1)


def test_a_folder_that_is_not_there_is_named(site, tmp_path):
    with pytest.raises(CommandError, match="gone is not a folder"):
        add(tmp_path / "gone")
