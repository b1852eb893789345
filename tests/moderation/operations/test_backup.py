import fcntl
import io
import json
import shutil
import signal
import subprocess
import sys
import tarfile
from datetime import datetime
from unittest.mock import ANY

import psycopg
import pytest

from moderation.models.records.tallies import quarter_of
from moderation.operations.backup import archive
from tests.helpers import inside, services
from tests.helpers.calling import receiving
from tests.helpers.sites import STORED_TOKEN, Site, calling, first_backup, second_backup

POSTGRESQL = pytest.param("postgresql", marks=pytest.mark.full)
KINDS = ["sqlite", POSTGRESQL]


@pytest.fixture(scope="module")
def first_rows(tmp_path_factory):
    return Site.of_first_release(tmp_path_factory.mktemp("site")).call(inside.rows)


@pytest.fixture(scope="module")
def second_rows(tmp_path_factory):
    return Site.of_second_release(tmp_path_factory.mktemp("site")).call(inside.rows)


# What migrations change on purpose. New tables and columns need no entry.
RENAMED_TABLES = {"moderation_edition": "moderation_reportversion"}
MIGRATED_COLUMNS = {"moderation_video": {"preview"}, "moderation_site": {"revision"}, "moderation_tally": {"hour"}}


def assert_whole(facts, rows, next_video=7):
    """Each value of these rows is still there, and the site works with them. The newest video had been deleted."""
    for table, before in rows.items():
        after = facts["rows"][RENAMED_TABLES.get(table, table)]
        assert len(after) == len(before), table
        for old, new in zip(before, after, strict=True):
            kept = old.keys() - MIGRATED_COLUMNS.get(table, set())
            assert {name: new[name] for name in kept} == {name: old[name] for name in kept}, table
    for old, new in zip(rows["moderation_tally"], facts["rows"]["moderation_tally"], strict=True):
        assert "hour" not in old or new["quarter"] == quarter_of(datetime.fromisoformat(old["hour"]))
    assert facts["files"] == [True] * len(rows["moderation_video"])
    assert facts["found"] == [["請加微信領取"], ["오늘 카지노 이벤트"], ["Join our online casino 🎰"]]
    assert (facts["password"], facts["guarded"]) == (True, [True] * 3)
    assert facts["next_video"] == next_video


def assert_second_release_whole(facts, rows):
    assert_whole(facts, rows, next_video=11)
    assert facts["token"] == "platform (API)"
    keys = [detection["key"] for detection in facts["rows"]["moderation_detection"]]
    assert keys == ["加微信", "카지노", "online casino", "free spins", "jackpot"]
    checked = [video["checked_revision"] for video in facts["rows"]["moderation_video"]]
    assert checked == [video["revision"] for video in rows["moderation_video"]]


def as_restored(rows, kind):
    """Previews are made again, and PostgreSQL takes no NUL."""
    rows = json.loads(json.dumps(rows)) | {"moderation_preview": []}
    for caption in rows["moderation_storedcaption"] if kind == "postgresql" else ():
        caption["text"] = caption["text"].replace("\0", "\ufffd")
    return rows


def test_a_site_of_the_second_release_opens_whole(tmp_path, second_rows):
    facts = Site.of_second_release(tmp_path).call(inside.opened, STORED_TOKEN)
    assert_second_release_whole(facts, second_rows)
    previews = {preview["video_id"]: preview["status"] for preview in facts["rows"]["moderation_preview"]}
    assert previews == {1: "complete", 7: "complete", 8: "queued"}


@pytest.mark.parametrize("kind", KINDS)
def test_a_backup_of_the_second_release_is_restored_over_an_empty_site_of_that_release(tmp_path, second_rows, kind):
    site = Site.on(kind, tmp_path / "new")
    site.run("migrate", "moderation", "0004")
    assert "Videos: 8." in site.run("restore", second_backup(tmp_path))
    facts, rows = site.call(inside.opened, STORED_TOKEN), as_restored(second_rows, kind)
    # A restore pauses the webhooks, logs that, and replaces the versions and the waiting messages.
    assert facts["rows"]["moderation_auditentry"].pop()["action"] == "changed_endpoint"
    rows["moderation_endpoint"][0] |= {"active": False, "leased_until": ANY}
    del rows["moderation_edition"], rows["moderation_delivery"]
    assert_second_release_whole(facts, rows)


def test_a_site_of_the_first_release_opens_whole(tmp_path, first_rows):
    site = Site.of_first_release(tmp_path)
    key = (tmp_path / "secret-key").read_text().strip()
    facts = site.call(inside.opened)
    assert_whole(facts, first_rows)
    assert facts["secret_key"] == key


@pytest.mark.parametrize("kind", KINDS)
def test_a_backup_in_the_first_format_is_restored(tmp_path, first_rows, kind):
    site = Site.on(kind, tmp_path / "new")
    site.call(inside.prepare)  # A site that was started but never used counts as empty.
    assert "Videos: 5." in site.run("restore", first_backup(tmp_path))
    assert_whole(site.call(inside.opened), as_restored(first_rows, kind))


@pytest.mark.full
@pytest.mark.parametrize("kind", KINDS)
def test_a_site_moves_there_and_back(tmp_path, kind):
    old, new, back = Site.of_first_release(tmp_path / "old"), Site.on(kind, tmp_path / "new"), Site(tmp_path / "back")
    token = old.run("token", "platform").split()[-1]
    before = old.call(inside.opened, token)
    before["rows"] = as_restored(old.call(inside.rows), kind)
    for source, target, file in ((old, new, tmp_path / "1.tar"), (new, back, tmp_path / "2.tar")):
        file.with_suffix(".tar.part").write_text("What a backup that was killed has left")
        source.run("backup", file)
        assert file.stat().st_mode & 0o077 == 0
        target.run("restore", file)
    assert before["token"] == "platform (API)"
    sites = [before, new.call(inside.opened, token), back.call(inside.opened, token)]
    for facts in sites:
        del facts["rows"]["moderation_reportversion"]  # Each restore raises the versions.
    assert sites == [before] * 3


@pytest.mark.parametrize("kind", KINDS)
def test_after_each_restore_webhooks_are_paused_and_then_overtake_all_earlier_versions(tmp_path, kind):
    backup, highest = second_backup(tmp_path), 10_000  # What the original may have sent after the backup.
    for name in ("first", "second"):
        site = Site.on(kind, tmp_path / name)
        site.environment["CAPTIONWATCH_WEBHOOK_PRIVATE"] = "127.0.0.1"
        assert "webhooks are paused, so that a trial sends nothing: 127.0.0.1:1.\n" in site.run("restore", backup)
        with receiving() as receiver:
            reports = site.call(inside.resume_webhook, receiver.url)
        messages = [json.loads(body) for _, body in receiver.requests]
        updates = [message["data"] for message in messages if message["type"] == "video.updated"]
        assert sorted(updates, key=str) == sorted(reports, key=str)
        assert [report["decision"] for report in reports].count("violation") == 2
        assert (len(updates), len(messages)) == (8, 9)  # The last is a deletion.
        assert all(highest < report["version"] < 2**31 for report in reports)
        highest = site.call(inside.reverse_decision)


def test_a_site_that_another_tool_restored_gets_paused_webhooks_and_higher_versions(tmp_path):
    site = Site(tmp_path / "site", CAPTIONWATCH_WEBHOOK_PRIVATE="127.0.0.1")
    assert "no site" in site.refuse("restore", "--in-place")
    site.run("restore", second_backup(tmp_path))
    with receiving() as receiver:
        before = site.call(inside.resume_webhook, receiver.url)
        assert "webhooks are paused" in site.run("restore", "--in-place")
        after = site.call(inside.resume_webhook, receiver.url)
    assert min(report["version"] for report in after) > max(report["version"] for report in before)
    assert len(receiver.requests) == 9 + 8


@pytest.mark.parametrize("kind", KINDS)
def test_a_backup_is_one_moment_of_a_site_that_keeps_changing(tmp_path, kind):
    busy, copy = Site.on(kind, tmp_path / "busy"), Site(tmp_path / "copy")
    busy.run("restore", first_backup(tmp_path))
    assert busy.call(inside.back_up_while_changing, str(tmp_path / "busy.tar")) == [4, 0, 4]
    copy.run("restore", tmp_path / "busy.tar")
    facts = copy.call(inside.opened)
    assert facts["files"] == [True] * 4
    # Two rounds of changes and one deletion came before the moment, and the third round after it.
    actions = [entry["action"] for entry in facts["rows"]["moderation_auditentry"]]
    assert (actions.count("deleted_video"), actions.count("decided")) == (1 + 2 * 2 + 1, 3 + 2)
    assert len(copy.call(inside.contents)[1]) == 4


def test_a_file_that_the_site_has_lost_does_not_stop_its_backup(tmp_path):
    site = Site.of_first_release(tmp_path / "site")
    next(site.data.glob("media/videos/*/*/original")).unlink()
    assert site.call(inside.back_up, str(tmp_path / "backup.tar")) == [5, 1]


def with_small_disk(site, disk, preparation):
    """The site's next command runs after this shell command, with a private 4 MB file system at `disk`."""
    namespace = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*namespace, "true"], check=False).returncode:
        pytest.skip("This system allows no private mounts.")
    disk.mkdir()
    script = f'mount -t tmpfs -o size=4m,mode=700 tmpfs "$0" && cd "$0" && {{ {preparation}; }} 2>/dev/null; exec "$@"'
    site.command = [*namespace, "sh", "-c", script, disk, *site.command]
    return site


@pytest.mark.parametrize("kind", ["stopped", "running", POSTGRESQL])
def test_a_backup_to_another_disk_works_while_the_data_disk_is_full(tmp_path, kind):
    source, copy = Site.on(kind, tmp_path / "source"), Site(tmp_path / "copy")
    source.run("restore", first_backup(tmp_path))
    preparation = "cp -a ../source/. ."
    if kind == "running":  # As the site's processes do, one holds the database open until the backup has ended.
        holder = "import sqlite3, sys; db = sqlite3.connect('captionwatch.sqlite3'); db.execute('PRAGMA user_version')"
        preparation += f'; mkfifo ../pipe; {sys.executable} -c "{holder}; sys.stdin.read()" <../pipe & exec 3>../pipe'
        preparation += "; until [ -s captionwatch.sqlite3-shm ]; do sleep 0.1; done"
    full = Site(tmp_path / "full", **source.environment | {"CAPTIONWATCH_DATA": str(tmp_path / "full")})
    with_small_disk(full, full.data, f"{preparation}; cat /dev/zero >filler")
    assert "Videos: 5." in full.run("backup", tmp_path / "backup.tar")
    assert [path.name for path in tmp_path.glob("backup*")] == ["backup.tar"]
    copy.run("restore", tmp_path / "backup.tar")
    assert copy.call(inside.opened)["files"] == [True] * 5


@pytest.mark.parametrize("free_bytes", [0, 20_000])
def test_a_backup_that_does_not_fit_names_its_file(tmp_path, free_bytes):
    site, target = Site.of_first_release(tmp_path / "site"), tmp_path / "small" / "backup.tar"
    with_small_disk(site, target.parent, f"head -c {4 * 2**20 - free_bytes} /dev/zero >filler")
    assert f"{target} could not be written" in site.refuse("backup", target)


def test_a_backup_that_is_stopped_says_so_and_leaves_no_file(tmp_path):
    site = Site.of_first_release(tmp_path / "site")
    assert "was stopped" in site.refuse(*calling(inside.back_up_until_stopped, str(tmp_path / "backup.tar")))
    assert not list(tmp_path.glob("backup*"))


def test_a_file_that_is_deleted_midway_leaves_no_part_in_the_archive(tmp_path):
    class Deleted(io.BytesIO):
        def read(self, size):
            if self.tell():
                raise FileNotFoundError
            return super().read(size)

    contents = {"empty": b"", "one block": bytes(512), "名字" * 80: b"abc"}
    with (tmp_path / "test.tar").open("wb") as tar:
        for name, content in contents.items():
            archive.add(tar, name, content)
            with pytest.raises(FileNotFoundError):
                archive.add(tar, "deleted", Deleted(bytes(2**21)))
        archive.finish(tar)
    assert {member.name: member.read() for member in archive.members(tmp_path / "test.tar", "")} == contents


def test_a_backup_needs_a_site_and_overwrites_nothing(tmp_path):
    assert "no site" in Site(tmp_path / "typo").refuse("backup", tmp_path)
    assert "exists already" in Site.of_first_release(tmp_path / "site").refuse("backup", first_backup(tmp_path))
    assert [path.name for path in tmp_path.glob("*.tar*")] == ["first.tar"]


def test_a_site_that_is_running_or_not_empty_is_left_alone(tmp_path, first_rows):
    used, running, backup = Site.of_first_release(tmp_path / "used"), Site(tmp_path), first_backup(tmp_path)
    assert "not empty" in used.refuse("restore", backup)
    assert used.call(inside.rows) == first_rows
    (used.data / "captionwatch.sqlite3").unlink()
    assert "holds videos already" in used.refuse("restore", backup)
    with (tmp_path / "serve.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "is running" in running.refuse("restore", backup)


@pytest.mark.full
def test_a_database_in_use_on_another_machine_or_by_another_program_is_left_alone(tmp_path):
    site, backup = Site.on("postgresql", tmp_path), first_backup(tmp_path)
    url = services.database(tmp_path)["DATABASE_URL"]
    with psycopg.connect(url, application_name="captionwatch") as connection:
        assert "is running" in site.refuse("restore", backup)
        connection.execute("CREATE TABLE django_migrations AS SELECT 1 id, 'shop' app, '0001' name, now() applied")
    assert "another program" in site.refuse("restore", backup)


@pytest.mark.full
@pytest.mark.parametrize("kind", KINDS)
def test_a_restore_that_fails_or_is_killed_leaves_no_half_site(tmp_path, kind):
    site, backup, bad = Site.on(kind, tmp_path / "site"), first_backup(tmp_path), tmp_path / "bad.tar"
    content = bytearray(backup.read_bytes())
    with tarfile.open(backup) as tar:
        last_video = [member for member in tar if member.name.startswith("media/")][-1]
    bad.write_bytes(content[: len(content) // 2])
    assert "cut short" in site.refuse("restore", bad)
    content[last_video.offset_data + 100] ^= 1
    bad.write_bytes(content)
    assert "does not match its checksum" in site.refuse("restore", bad)
    assert site.call(inside.contents) == [[], []]

    assert site.start(*calling(inside.restore_until_killed, str(backup))).wait() == -signal.SIGKILL
    assert "Run it again" in site.refuse("token", "platform")
    assert "Videos: 5." in site.run("restore", backup)


def test_a_backup_of_a_later_release_is_refused(tmp_path):
    with (tmp_path / "later.tar").open("wb") as tar:
        manifest = {"format": archive.FORMAT, "migrations": [["moderation", "9999_later"]]}
        archive.add(tar, archive.MANIFEST, json.dumps(manifest).encode())
        archive.finish(tar)
    assert "later release" in Site(tmp_path / "site").refuse("restore", tmp_path / "later.tar")
