import os
import random
from uuid import uuid4

import av
import numpy as np
import pytest
from django.conf import settings
from django.test import RequestFactory

from moderation import storage
from moderation.services.media import stills
from moderation.storage import drafts
from moderation.storage.bucket import Bucket
from moderation.web.responses import ranges
from tests.helpers import services


@pytest.fixture
def folder():
    yield (name := f"videos/00/{uuid4().hex}")
    storage.delete_folder(name)


def test_files_are_stored_replaced_and_deleted_by_folder(folder):
    for name, content in (("a/one", b"old"), ("a/one", b"new"), ("a/two", b""), ("ab/three", b"3")):
        storage.write(f"{folder}/{name}", content)
    with storage.local_path(f"{folder}/a/one") as path:
        assert path.read_bytes() == b"new"
    storage.delete_folder(f"{folder}/a")
    storage.delete_folder(f"{folder}/a")
    assert list(storage.files(folder)) == [f"{folder}/ab/three"]
    assert not list(settings.FILE_UPLOAD_TEMP_DIR.iterdir())


def test_a_missing_file_is_told_from_other_failures(folder):
    assert not storage.exists(f"{folder}/absent")
    for reach in (storage.open, lambda name: storage.local_path(name).__enter__()):
        with pytest.raises(FileNotFoundError):
            reach(f"{folder}/absent")


def test_any_piece_is_read_in_any_order(folder):
    chance = random.Random(1)
    storage.write(f"{folder}/file", content := chance.randbytes(10 * 2**20))  # S3 takes it in two parts.
    with storage.open(f"{folder}/file") as file:
        for start in (*(chance.randrange(len(content)) for _ in range(20)), len(content) - 1, len(content) + 1, 0):
            file.seek(start)
            length = chance.choice([1, 5000, 300_000, 9 * 2**20])
            assert file.read(length) == content[start : start + length]


def test_only_drafts_that_nobody_holds_are_swept(monkeypatch):
    monkeypatch.setattr(drafts, "LOCKING_SECONDS", -1)
    (left := settings.FILE_UPLOAD_TEMP_DIR / "left").touch()
    (arriving := drafts.UploadHandler()).new_file("file", "clip.mp4", "video/mp4", 1)
    with storage.draft() as held, arriving.file:
        storage.sweep()
        assert (left.exists(), held.exists()) == (False, True)
        assert os.path.exists(arriving.file.temporary_file_path())  # noqa: PTH110


@pytest.mark.skipif(not services.EVERYWHERE, reason="The media is on the disk.")
def test_a_frame_or_a_range_of_a_film_fetches_little_of_it(folder, monkeypatch):
    with storage.draft() as path:
        with av.open(str(path), "w", format="mp4") as film:
            stream = film.add_stream("libx264", rate=25, options={"preset": "ultrafast", "qp": "5", "g": "10"})
            stream.width, stream.height = 320, 180
            for pixels in np.random.default_rng(1).integers(0, 256, (600, 180, 320, 3), np.uint8):
                film.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
            film.mux(stream.encode())
        size = path.stat().st_size
        storage.put(name := f"{folder}/original", path)

    fetched, read = [], Bucket.read
    monkeypatch.setattr(Bucket, "read", lambda *arguments: fetched.append(arguments[-1]) or read(*arguments))
    assert all(stills.cut(name, 20.0, 0, None).values())
    assert 0 < sum(fetched) < size / 10
    fetched.clear()
    request = RequestFactory().get("/", headers={"Range": "bytes=9000000-9000099"})
    assert len(ranges.respond(request, name, "video/mp4").content) == 100
    assert 0 < sum(fetched) < size / 100
