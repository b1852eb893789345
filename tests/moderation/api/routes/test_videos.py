import errno

import pytest
from django.core.files.uploadhandler import TemporaryFileUploadHandler

from moderation.models import Action, AuditEntry, Batch, Role, Scan, Upload, Video
from moderation.services.scans import scanning
from moderation.services.uploads import batches
from tests.helpers import making
from tests.helpers.calling import Caller


def ids(page):
    return [item["id"] for item in page["items"]]


def test_an_upload_is_answered_with_the_report_that_is_then_kept_up(platform):
    making.keyword_list("加微信")
    sent = platform.upload(reference="post/7")
    assert (sent["scan"], sent["flagged"], sent["decision"], sent["detections"]) == ("queued", False, None, [])
    assert sent == platform.get(f"videos/{sent['id']}")

    report = platform.report(making.read(Video.objects.get(), "加微信领取资料"))
    assert (report["scan"], report["flagged"], report["reference"]) == ("complete", True, "post/7")
    assert report["version"] > sent["version"]
    [found] = report["detections"]
    assert (found["term"], found["start"], found["end"], found["text"]) == ("加微信", 1.0, 2.5, "加微信领取资料")


def test_only_a_video_that_was_read_to_its_end_passes(platform):
    making.keyword_list("casino")
    cancelled = making.unread_video()
    batches.cancel(platform.user, Batch.objects.get())
    reread = making.video("hello")
    scanning.requeue(Scan.objects.filter(video=reread))
    cases = {
        making.video("hello"): False,
        making.video("casino"): True,
        making.video("hello", reason="Cut short."): True,
        cancelled: True,
    }
    for waiting in (making.unread_video(), reread):
        assert [platform.report(waiting)[key] for key in ("scan", "flagged")] == ["queued", False]
    assert {video: platform.report(video)["flagged"] for video in cases} == cases
    for flagged in (True, False):
        expected = {str(video.uid) for video, value in cases.items() if value is flagged}
        assert set(ids(platform.get(f"videos?flagged={flagged}"))) == expected


def test_no_answer_rests_on_old_lists_even_before_the_rematch_has_run(platform):
    making.keyword_list("bitcoin", name="Other")
    asked, listed = making.video("casino"), making.video("a casino")
    before = platform.report(asked)
    making.keyword_list("casino")
    after = platform.report(asked)
    assert (before["flagged"], after["flagged"]) == (False, True)
    assert after["version"] > before["version"]
    assert str(listed.uid) not in ids(platform.get("videos?flagged=false"))


def test_two_senders_of_the_same_bytes_share_the_result_and_nothing_else(platform):
    making.keyword_list("casino", name="Gambling")
    first, second = Caller("first", Role.UPLOADER), Caller("second", Role.UPLOADER)
    uid = first.upload("holiday.mp4", reference="secret-1")["id"]
    second.get(f"videos/{uid}", expect=404)
    assert ids(second.get("videos")) == []
    making.read(Video.objects.get(), "online casino")

    answers = [second.upload("mine.mp4", reference="mine")]
    assert (answers[0]["id"], answers[0]["flagged"], answers[0]["references"]) == (uid, True, ["mine"])
    answers += [second.get(path) for path in (f"videos/{uid}", "videos", f"videos/{uid}/uploads")]
    for hidden in ("secret-1", "holiday", "first", "casino", "Gambling"):
        assert hidden not in str(answers)
    assert ids(second.get("videos?reference=secret-1")) == []
    assert first.get(f"videos/{uid}")["name"] == "holiday.mp4"
    assert platform.get(f"videos/{uid}")["references"] == ["mine", "secret-1"]
    assert [(v["id"], v["reference"]) for v in platform.get("videos?reference=secret-1")["items"]] == [
        (uid, "secret-1")
    ]


def test_pages_neither_skip_nor_repeat_while_videos_arrive(platform):
    expected = [str(making.video("hello").uid) for _ in range(5)][::-1]
    page = platform.get("videos?limit=2")
    seen = ids(page)
    while page["next"]:
        making.video("hello")
        page = platform.get(f"videos?limit=2&cursor={page['next']}")
        seen += ids(page)
    assert seen == expected


def test_filters_narrow_the_listing(platform, moderator):
    making.keyword_list("casino")
    decided, waiting = making.video("casino"), making.unread_video()
    making.decide(moderator, decided, "violation")
    for query, expected in {
        "scan=queued": [waiting],
        "scan=complete": [decided],
        "state=violation": [decided],
        "decision=violation": [decided],
        "decision=cleared": [],
        f"sha256={decided.sha256}": [decided],
        "since=9999-12-31T23:59:59-23:00": [],
        "since=0001-01-01T00:00:00%2B23:00&until=2999-01-01T00:00:00Z": [waiting, decided],
    }.items():
        assert ids(platform.get(f"videos?{query}")) == [str(video.uid) for video in expected], query


def test_a_longer_page_takes_no_more_queries(platform, django_assert_max_num_queries):
    making.keyword_list("casino")
    for _ in range(12):
        making.video("casino")
    with django_assert_max_num_queries(8):
        assert len(platform.get("videos")["items"]) == 12


def test_captions_come_as_extract_writes_them(platform):
    captions = platform.get(f"videos/{making.video('你好', 'bye').uid}/captions")
    assert captions["complete"]
    assert [(c["text"], c["start"], c["box"]) for c in captions["captions"]] == [
        ("你好", 1.0, [100, 450, 40, 30]),
        ("bye", 6.0, [100, 450, 60, 30]),
    ]
    assert platform.get(f"videos/{making.unread_video().uid}/captions") == {"complete": False, "captions": []}


def test_deleting_is_audited_under_the_tokens_name(platform):
    uid = platform.upload()["id"]
    platform("DELETE", f"videos/{uid}", expect=204)
    platform.get(f"videos/{uid}", expect=404)
    assert str(AuditEntry.objects.get(action=Action.DELETED_VIDEO).user) == "platform (API)"


@pytest.mark.parametrize("data", [b"", b"<html><script>alert(1)</script>"])
def test_what_is_no_video_is_refused_with_the_reason(platform, data):
    assert platform.upload(data=data, expect=422)["error"] == "not_a_video"
    assert not Upload.objects.exists()


def test_a_video_past_a_limit_is_refused_by_that_limit(platform, limit):
    limit(seconds=2)
    assert platform.upload(expect=422)["error"] == "too_long"


def test_a_full_disk_is_named_and_leaves_no_half_file(platform, uploader, monkeypatch, settings):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(TemporaryFileUploadHandler, "receive_data_chunk", full)
    assert platform.upload(expect=507)["error"] == "no_space"
    with making.DEMO.open("rb") as clip:
        answer = uploader.post(uploader.post("/batches/").json()["files"], {"file": clip})
    assert (answer.status_code, answer.text) == (507, "The server's disk is full. Nothing was saved.")
    assert not list(settings.FILE_UPLOAD_TEMP_DIR.iterdir())


def test_uploads_are_gathered_in_batches_of_bounded_size(platform, monkeypatch):
    monkeypatch.setattr("moderation.models.content.uploads.BATCH_FILES", 2)
    for _ in range(3):
        platform.upload()
    assert [batch.uploads.count() for batch in Batch.objects.all()] == [1, 2]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("GET", "nothing", None, 404, "nothing at this address"),
        ("GET", "videos/7", None, 404, "nothing at this address"),
        ("PUT", "videos", None, 405, "methods"),
        ("POST", "videos", None, 422, "file"),
        ("GET", "videos?reference=a%00", None, 400, "NUL"),
        ("GET", f"videos?limit={10**30}", None, 422, "limit"),
        ("GET", f"videos?cursor={10**30}", None, 422, "cursor"),
        ("DELETE", f"allowed-phrases/{10**30}", None, 404, "nothing"),
        ("POST", "lists", {"name": "a\0"}, 400, "NUL"),
        ("POST", "lists", {"name": "\ud800"}, 400, "half of a character"),
        ("POST", "lists", {"name": "n" * 101}, 422, "name"),
        ("POST", "lists", {"name": "n", "sevrity": "high"}, 422, "sevrity"),
    ],
)
def test_an_error_is_json_that_names_its_cause(platform, method, path, body, status, cause):
    assert cause in platform(method, path, body, expect=status)["detail"]


@pytest.mark.parametrize("path", ["videos", "videos/{id}", "videos/{id}/captions", "lists", "webhooks"])
def test_an_unknown_parameter_is_refused_by_name(platform, path):
    answer = platform.get(path.format(id=making.video().uid) + "?colour=red", expect=422)
    assert (answer["error"], "colour" in answer["detail"]) == ("invalid", True)


def test_a_parameter_that_is_given_twice_is_refused(platform):
    assert "state" in platform.get("videos?state=review&state=escalated", expect=422)["detail"]


def test_an_unknown_field_of_an_upload_is_refused_by_name(platform):
    with making.DEMO.open("rb") as file:
        answer = platform.client.post("/api/v1/videos", {"file": file, "referense": "post/7"})
    assert (answer.status_code, "referense" in answer.json()["detail"]) == (422, True)
    assert platform.get("videos")["items"] == []


def test_a_video_that_no_list_has_checked_is_not_to_be_published(platform):
    video = making.video("casino")
    assert [platform.report(video)[field] for field in ("scan", "state", "flagged")] == ["complete", "unchecked", True]
    assert ids(platform.get("videos?state=unchecked&flagged=true")) == [str(video.uid)]
    assert ids(platform.get("videos?flagged=false")) == []


def test_all_detections_can_be_paged_through(platform):
    making.keyword_list("casino")
    video = making.video(*["casino"] * 120)
    first = platform.get(f"videos/{video.uid}/detections?limit=100")
    rest = platform.get(f"videos/{video.uid}/detections?cursor={first['next']}")
    assert [hit["start"] for hit in first["items"] + rest["items"]] == [1.0 + 5 * n for n in range(120)]
