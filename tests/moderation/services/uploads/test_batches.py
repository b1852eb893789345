"""Every file of a batch has one row, from the moment that it is listed until after its video is deleted."""

import csv
import json
import re
from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from moderation import storage
from moderation.models import Action, AuditEntry, Batch, KeywordList, Role, Scan, ScanStatus, Site, State, Upload, Video
from moderation.services import retention
from moderation.services.uploads import batches, intake
from tests.helpers import making
from tests.helpers.calling import Caller

CLIP = making.DEMO.read_bytes()


def list_files(client, *files, batch=None):
    files = [[file, len(CLIP), 0] if isinstance(file, str) else file for file in files]
    return client.post(reverse("start_batch"), {"batch": batch or uuid4().hex, "files": json.dumps(files)}).json()


def send(client, listing, index, data=CLIP):
    fields = {"id": listing["rows"][index]["id"], "file": SimpleUploadedFile("file", data)}
    return client.post(listing["files"], fields).json()["state"]


def exported(client, batch, **query):
    text = client.get(reverse("export_batch", args=[batch.uid]), query).getvalue().decode("utf-8-sig")
    return list(csv.DictReader(text.splitlines()))


def states(client, batch, **query):
    return [(row["File"], row["State"]) for row in exported(client, batch, **query)]


def counts(client, batch):
    """The batch's own page and the list of batches must agree."""
    link = rf'href="{batch.get_absolute_url()}\?result=\w+"[^>]*>([^<]+) (\d+)<'
    found = [re.findall(link, client.get(page).text) for page in (batch.get_absolute_url(), reverse("uploads"))]
    assert found[0] == found[1]
    return {label: int(count) for label, count in found[0]}


def test_listing_and_sending_again_add_no_row(uploader):
    uid = uuid4().hex
    listing = list_files(uploader, "a.mp4", "b.txt", "c.mp4", batch=uid)
    assert list_files(uploader, "a.mp4", "b.txt", "c.mp4", batch=uid) == listing
    for _ in range(2):
        assert [send(uploader, listing, 0), send(uploader, listing, 1, b"text")] == ["sent", "refused"]
    assert counts(uploader, Batch.objects.get()) == {"Not arrived": 1, "Refused": 1, "Waiting to be read": 1}
    assert [bool(row["Uploaded"]) for row in exported(uploader, Batch.objects.get())] == [True, True, False]


def test_two_files_with_one_name_and_size_have_two_rows(uploader):
    listing = list_files(uploader, ["a.mp4", 5, 0])
    list_files(uploader, ["a.mp4", 5, 1], ["a.mp4", 6, 0], batch=listing["batch"])
    assert Upload.objects.count() == 3


def test_missing_files_are_known_without_their_folder(uploader):
    listing = list_files(uploader, "day/a.mp4", "day/b.mp4")
    send(uploader, listing, 0)
    again = list_files(uploader, "a.mp4", "b.mp4")
    assert (again["page"], again["rows"][0]["state"], again["rows"][1]) == (listing["page"], "sent", listing["rows"][1])


def test_only_the_senders_own_missing_files_continue_a_batch(uploader, moderator):
    first = list_files(uploader, "a.mp4", "b.mp4")
    send(uploader, first, 0)
    others = [list_files(moderator, "b.mp4"), list_files(uploader, "a.mp4"), list_files(uploader, "b.mp4", "c.mp4")]
    assert first["page"] not in [other["page"] for other in others]
    answer = moderator.post(reverse("start_batch"), {"batch": first["batch"], "files": '[["x", 1, 0]]'})
    assert (answer.status_code, Batch.objects.get(uid=first["batch"]).uploads.count()) == (404, 2)


@pytest.mark.parametrize("files", ["{", "[1]", '[["a", -1, 0]]', f'[["a", {2**63}, 0]]', '[["\\ud800", 1, 0]]'])
def test_a_bad_list_is_refused(uploader, files):
    assert uploader.post(reverse("start_batch"), {"files": files}).status_code == 400
    assert not Batch.objects.exists()


def test_system_files_are_skipped_but_other_hidden_files_are_not(uploader):
    system = [".DS_Store", "a/._b.mp4", "a/Thumbs.db", "Desktop.ini", "__MACOSX/a/b.mp4", "a/Icon\r"]
    assert list_files(uploader, *system) == {"rows": [{"state": "skipped"}] * 6}
    list_files(uploader, *system, ".hidden.mp4", "my thumbs.db.mp4")
    assert states(uploader, Batch.objects.get()) == [
        (".hidden.mp4", "Not arrived"),
        ("my thumbs.db.mp4", "Not arrived"),
    ]
    assert Batch.objects.get().name == ".hidden.mp4 +1"


@pytest.mark.parametrize("meanwhile", ["cancelled", "sent"])
def test_a_file_that_is_cancelled_or_arrives_while_it_is_stored_is_not_taken(uploader, monkeypatch, meanwhile):
    listing, put = list_files(uploader, "a.mp4"), storage.put

    def put_and_meet(*args):
        monkeypatch.undo()
        put(*args)
        if meanwhile == "sent":
            send(uploader, listing, 0)
        else:
            batches.cancel(uploader.user, Batch.objects.get())

    monkeypatch.setattr(storage, "put", put_and_meet)
    assert send(uploader, listing, 0) == meanwhile
    assert (Upload.objects.count(), Video.objects.count()) == (1, meanwhile == "sent")


def test_cancelling_covers_files_to_come_is_no_damage_and_can_be_taken_back(uploader):
    listing = list_files(uploader, "a.mp4", "b.mp4")
    send(uploader, listing, 0)
    batch = Batch.objects.get()
    making.video(batch=batch, reason="The file is cut short.")
    assert [batches.cancel(uploader.user, batch), batches.cancel(uploader.user, batch)] == [2, 0]
    assert AuditEntry.objects.get(action=Action.CANCELLED_BATCH).details == {"count": 2}
    assert send(uploader, listing, 1) == "cancelled"
    assert counts(uploader, batch) == {"Cancelled": 2, "In review": 1, "Not fully read": 1}
    assert batches.retry(batch) == 3
    assert counts(uploader, batch) == {"Not arrived": 1, "Waiting to be read": 1, "In review": 1}
    assert send(uploader, listing, 1) == "sent"


def test_an_uploader_does_not_learn_that_another_sent_the_same_bytes(uploader, moderator):
    making.keyword_list("casino")
    theirs = making.upload(moderator, "theirs.mp4", CLIP)
    batch = making.upload(uploader, "mine.mp4", CLIP).batch
    assert batches.cancel(uploader.user, batch) == 1
    assert Scan.objects.get().status == ScanStatus.QUEUED
    making.read(theirs.video, "casino", reason="The file is cut short.")
    assert counts(uploader, batch) == {"Cancelled": 1}
    seen = uploader.get(batch.get_absolute_url()).text + str(exported(uploader, batch))
    assert not re.search("theirs|cut short|casino", seen)
    assert counts(moderator, batch) == {"In review": 1, "Not fully read": 1, "Duplicate": 1}


def test_duplicates_are_marked_and_rows_are_in_name_order_and_filtered(uploader):
    listing = list_files(uploader, "clip 10.mp4", "Clip 9.mp4", "b.txt", "a.mp4")
    for index, data in enumerate([CLIP, CLIP, b"text"]):
        send(uploader, listing, index, data)
    batch = Batch.objects.get()
    rows = [(row["File"], row["Duplicate of"]) for row in exported(uploader, batch)]
    assert rows == [("a.mp4", ""), ("b.txt", ""), ("Clip 9.mp4", "clip 10.mp4"), ("clip 10.mp4", "")]
    assert "Duplicate of clip 10.mp4" in uploader.get(listing["page"]).text
    filters = {"": [name for name, _ in rows], "refused": ["b.txt"], "duplicate": ["Clip 9.mp4"], "clean": []}
    for result, names in filters.items():
        assert re.findall(r'class="name">([^<]+)', uploader.get(listing["page"], {"result": result}).text) == names
        assert [name for name, _ in states(uploader, batch, result=result)] == names


def test_a_video_that_no_term_has_checked_does_not_pass(uploader):
    video = making.video("hello", sender=uploader.user)
    batch = Batch.objects.get()
    assert counts(uploader, batch) == {"Not checked": 1}
    intake.delete(None, video)
    assert exported(uploader, batch)[0]["Details"] == "Not checked"


def test_a_video_waits_while_it_is_checked_against_changed_lists(uploader):
    making.video("hello", sender=uploader.user)
    making.keyword_list("casino")
    assert counts(uploader, Batch.objects.get()) == {"Waiting to be read": 1}
    making.rematch()
    assert counts(uploader, Batch.objects.get()) == {"No keywords found": 1}


@pytest.mark.parametrize("by", ["admin", "retention"])
def test_a_deleted_video_leaves_each_senders_row_with_its_outcome(admin, uploader, moderator, by):
    making.keyword_list("casino")
    uploads = {client: making.upload(client, f"{client.user}.mp4", CLIP) for client in (uploader, moderator)}
    video = making.read(uploads[uploader].video, "casino")
    making.decide(admin, video, "violation", note="secret")
    if by == "admin":
        admin.post(reverse("delete_video", args=[video.uid]))
    else:
        Site.objects.update(retention_days=1)
        with pytest.MonkeyPatch.context() as patch:
            later = timezone.now() + timedelta(days=2)
            patch.setattr(retention, "timezone", type("Clock", (), {"now": lambda: later}))
            retention.sweep()
    assert not Video.objects.exists()
    for client, upload in uploads.items():
        (row,) = exported(client, upload.batch)
        assert (row["File"], row["State"], row["Details"]) == (upload.name, "Deleted", "Violation")
        assert row["SHA-256"] == AuditEntry.objects.get(action=Action.DELETED_VIDEO).details["sha256"]
        assert (counts(client, upload.batch), batches.retry(upload.batch)) == ({"Deleted": 1}, 0)
    page = uploader.get(uploads[uploader].batch.get_absolute_url()).text
    assert "Violation" in page
    assert not re.search("casino|secret|moderator.mp4", page)
    assert making.upload(uploader, "again.mp4", CLIP).video.state == State.WAITING


def test_the_page_and_the_export_give_reasons_without_the_decoders_text(uploader):
    making.video(sender=uploader.user, reason="The video is damaged or cut short (Invalid NAL unit) at about 2.0 s.")
    batch, words = Batch.objects.get(), "The video is damaged or cut short at about 2.0 s."
    assert words in uploader.get(batch.get_absolute_url()).text
    assert exported(uploader, batch)[0]["Details"] == words


def test_the_demo_says_that_it_adds_an_active_list(admin):
    assert "an active list of five terms" in admin.get(reverse("lists")).text
    assert "an active list of five terms" in admin.get(reverse("queue")).text
    assert "added the active list “Demo”" in admin.post(reverse("demo"), follow=True).text
    assert KeywordList.objects.get().active


def test_the_api_lists_neither_missing_nor_deleted_files(site):
    platform = Caller(role=Role.UPLOADER)
    platform.upload(reference="gone")
    intake.delete(None, Video.objects.get())
    batches.list_files(Batch.objects.get(), [batches.Listed("late.mp4", 5)])
    assert platform.get("videos")["items"] == platform.get("videos?reference=gone")["items"] == []
    again = platform.upload(reference="again")
    assert again["references"] == ["again"]
    assert [item["reference"] for item in platform.get(f"videos/{again['id']}/uploads")["items"]] == ["again"]
