"""The ways out of a full disk."""

import re
import shutil
import subprocess
from contextlib import contextmanager, suppress
from secrets import token_hex
from types import SimpleNamespace

import pytest
from django.test import Client

from moderation.services.media import leftovers
from moderation.services.uploads import intake
from moderation.storage import reserve
from tests.helpers import making, services
from tests.helpers.calling import session
from tests.helpers.serving import PASSWORD, Platform, command, eventually, serve, sign_up, started, submit

MIB = 2**20


@pytest.fixture
def disk(settings, tmp_path, monkeypatch):
    """Reports a disk on which the reserve and `others` take up room."""
    settings.DATA_DIR = tmp_path
    (file := tmp_path / "reserve").touch()
    disk = SimpleNamespace(total=1024 * MIB, others=0, reserved=lambda: file.stat().st_size)
    disk.free = lambda: disk.total - disk.others - disk.reserved()
    disk.fill = lambda: setattr(disk, "others", disk.others + disk.free())
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(total=disk.total, free=disk.free()))
    reserve.refill()
    return disk


def test_the_reserve_is_given_out_in_parts_and_grows_again_only_with_room_to_spare(disk):
    reserve.make_room()
    assert disk.reserved() == 32 * MIB
    for left in (30, 28):
        disk.fill()
        reserve.make_room()
        reserve.make_room()
        reserve.refill()
        assert (disk.reserved(), disk.free()) == (left * MIB, 2 * MIB)
    reserve.make_room(100 * MIB)
    assert disk.reserved() == 0
    disk.others = 0
    reserve.refill()
    assert disk.reserved() == 32 * MIB


def test_signing_in_pages_and_deleting_draw_on_the_reserve_but_polls_do_not(admin, disk):
    video = making.video("hello")
    disk.fill()
    admin.get("/healthz")
    admin.get("/status/", headers={"X-Requested-With": "fetch"})
    assert disk.free() == 0
    for way_out in (
        lambda: Client().post("/login/", {"username": "admin", "password": "guess"}),
        lambda: admin.get(video.get_absolute_url()),
        lambda: intake.delete(None, video),
    ):
        disk.fill()
        way_out()
        assert disk.free() >= 2 * MIB
    disk.others = 0
    leftovers.sweep()
    assert disk.reserved() == 32 * MIB


@contextmanager
def small_disk(folder):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=160m", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("This user may not mount a file system.")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder):
    with (folder / token_hex()).open("wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(MIB))
    assert shutil.disk_usage(folder).free == 0


# Makes every time that is stored for a video old, and turns retention on.
AGE_ALL = """
from datetime import timedelta
from django.db.models import DateTimeField, F
from moderation.models import Scan, Site, Upload, Video
for model in (Video, Scan, Upload):
    times = [field.name for field in model._meta.fields if isinstance(field, DateTimeField)]
    model.objects.update(**{name: F(name) - timedelta(days=40) for name in times})
Site.objects.update(retention_days=30)
"""


@pytest.mark.full
@pytest.mark.skipif(services.EVERYWHERE, reason="The database and the media would be on other disks.")
def test_every_way_out_works_on_a_disk_that_is_filled_again_before_each(tmp_path):
    with small_disk(tmp_path) as folder:
        data, options = folder / "data", ("--workers", "1")
        with serve(data, *options) as server:
            sign_up(server)
            platform, clip = Platform(data, server.address, ["加微信"]), making.DEMO.read_bytes()
            flagged, other, old = (platform.send(clip + (9).to_bytes(4) + b"free" + bytes([n])) for n in range(3))
            assert all(platform.result(uid)["flagged"] for uid in (flagged, other, old))
            platform.call("POST", f"/api/v1/videos/{old}/decisions", json={"verdict": "cleared"})
        for picture in data.glob("media/**/*.jpg"):
            picture.unlink()

        fill(folder)
        with started(data, "serve", "--port", "0", *options, TMPDIR=str(folder)) as process:
            address = platform.address = re.search(r"(http://\S+)/ ", process.stdout.readline())[1]
            browser = session()
            browser.get(f"{address}/login/")
            fill(folder)
            assert submit(browser, f"{address}/login/", username="admin", password=PASSWORD).url.endswith("/queue/")
            fill(folder)
            assert browser.get(f"{address}/videos/{flagged}/").status_code == 200
            fill(folder)
            assert browser.get(f"{address}/videos/{flagged}/poster.jpg").headers["Content-Type"] == "image/jpeg"
            fill(folder)
            assert "Deleted" in submit(browser, f"{address}/videos/{flagged}/delete/").text
            fill(folder)
            assert platform.ask("DELETE", f"/api/v1/videos/{other}").status_code == 204
            assert platform.ask("POST", "/api/v1/videos", files={"file": clip}).status_code == 507
            assert len(list(data.glob("media/videos/*/*/original"))) == 1

            command(data, "shell", "--no-imports", "--command", AGE_ALL)
            fill(folder)
            eventually(lambda: not list(data.glob("media/videos/*/*/original")))
            assert platform.ask("GET", f"/api/v1/videos/{old}").status_code == 404
