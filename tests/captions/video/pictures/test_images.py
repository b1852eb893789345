"""Picture files are read as a viewer shows them, with all that they hold."""

import io
import random
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image, ImageOps

from captions import VideoError, read
from captions.errors import FrameTooLarge
from captions.pipeline import reading as pipeline
from captions.video.decoding import frames, open_stream, probe
from captions.video.seeking import frame_at
from tests.helpers.clips import Text, draw_clip
from tests.helpers.pictures import picture, save_heic

TEXT = "online casino"
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL.*")


def texts(path):
    reading = read(path)
    assert (reading.reason, reading.unread) == ("", [])
    return [caption.text for caption in reading.captions]


def assert_shows(frame, image):
    assert np.abs(frame[..., ::-1].astype(int) - np.asarray(image)).mean() < 5


def test_a_word_across_the_tiles_of_a_heic_is_read_whole(tmp_path):
    assert texts(save_heic(picture(TEXT, (512, 256)), tmp_path / "photo.heic")) == [TEXT]


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "bmp", "tiff", "gif"])
def test_each_format_gives_one_still(tmp_path, suffix):
    image = picture(TEXT, (241, 135))
    image.save(path := tmp_path / f"picture.{suffix}")
    with open_stream(path) as decoder:
        [only] = decoder.pictures()
    assert only.still
    assert_shows(only.bgr(only.box), image)


@pytest.mark.parametrize("mode", ["1", "L", "P", "LA", "CMYK", "I;16", "F"])
def test_each_kind_of_pixel_keeps_its_brightness(tmp_path, mode):
    grey = picture(TEXT).convert("L")
    deep = {"I;16": np.asarray(grey, np.uint16) * 257, "F": np.asarray(grey, np.float32) / 255}
    image = Image.fromarray(deep[mode]) if mode in deep else grey.convert(mode, dither=Image.Dither.NONE)
    image.save(tmp_path / "picture.tiff")
    assert_shows(frame_at(tmp_path / "picture.tiff", 0), (grey if mode in deep else image).convert("RGB"))


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff", "avif"])
def test_each_exif_orientation_is_applied(tmp_path, suffix):
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        picture("", (120, 80)).save(path := tmp_path / f"photo.{suffix}", exif=exif)
        with Image.open(io.BytesIO(path.read_bytes())) as stored:
            assert_shows(frame_at(path, 0), ImageOps.exif_transpose(stored))


@pytest.mark.parametrize("suffix", ["webp", "png", "gif"])
def test_an_animation_is_read_with_its_times(tmp_path, suffix):
    first, *others = picture(""), picture(TEXT), picture("")
    first.save(path := tmp_path / f"sticker.{suffix}", save_all=True, append_images=others, duration=[500, 300, 200])
    reading = read(path)
    [caption] = reading.captions
    assert (reading.complete, reading.duration, caption.text, caption.start, caption.end) == (True, 1, TEXT, 0.5, 0.8)
    assert_shows(frame_at(path, 0.6), others[0])


@pytest.mark.parametrize("levels", [(0,), (128,), (255,), (0, 128, 255), (60, 190)])
def test_text_of_any_grey_shows_on_transparency(tmp_path, levels):
    image = Image.new("RGBA", (320, 240))
    for row, level in enumerate(levels):
        image.alpha_composite(Text(TEXT, colour=(level,) * 3, outline=None).sprite(), (30, 20 + 70 * row))
    image.save(tmp_path / "sticker.png")
    assert texts(tmp_path / "sticker.png") == [TEXT] * len(levels)


def test_text_under_transparent_pixels_is_read(tmp_path):
    image = picture(TEXT)
    image.putalpha(0)
    image.save(tmp_path / "hidden.png")
    assert texts(tmp_path / "hidden.png") == [TEXT]


@pytest.mark.parametrize(("suffix", "size"), [("tiff", (300, 400)), ("mpo", (480, 270))])
def test_later_pages_are_read_and_can_be_shown(tmp_path, suffix, size):
    last = picture(TEXT, size)
    picture("").save(path := tmp_path / f"pages.{suffix}", save_all=True, append_images=[picture(""), last])
    reading = read(path)
    assert (reading.complete, [(c.text, c.stream) for c in reading.captions]) == (True, [(TEXT, 2)])
    assert_shows(frame_at(path, 0, 2), last)


def test_a_photograph_whose_gain_map_was_dropped_is_complete(tmp_path):
    picture(TEXT).save(path := tmp_path / "photo.mpo", save_all=True, append_images=[picture("", (120, 68))])
    assert texts(path) == [TEXT]
    path.write_bytes(path.read_bytes().rpartition(b"\xff\xd8\xff")[0])
    assert texts(path) == [TEXT]


def test_pages_that_are_not_read_make_the_reading_incomplete(tmp_path, monkeypatch, limit):
    path = tmp_path / "pages.tiff"
    picture("", (64, 64)).save(path, save_all=True, append_images=[picture("", (64, 64)), picture("")])
    limit(picture_pixels=10_000)
    assert read(path).reason == "Picture 3 was not read. The picture is larger than the limit of 10,000 pixels."
    monkeypatch.setattr(pipeline, "MAX_PAGES", 2)
    assert read(path).reason == "Only the first 2 of 3 pictures were read."
    path.write_bytes(path.read_bytes()[:12_440])
    assert "cut short" in read(path).reason


@pytest.mark.parametrize("suffix", ["jpg", "heic"])
def test_the_video_of_a_motion_photo_is_read(tmp_path, suffix):
    path, video = tmp_path / f"photo.{suffix}", draw_clip(tmp_path / "clip.mp4", [Text(TEXT, 0.4)], 1).read_bytes()
    if suffix == "jpg":
        picture("").save(path)
        photo = path.read_bytes() + b"MotionPhoto_Data"
    else:
        photo = save_heic(picture("", (256, 128)), path).read_bytes() + (len(video) + 8).to_bytes(4) + b"mpvd"
    path.write_bytes(photo + video + b"\0\0SEFH and other notes of the camera")
    reading = read(path)
    assert (reading.reason, [(c.text, c.stream) for c in reading.captions]) == ("", [(TEXT, 1)])
    assert np.array_equal(frame_at(path, 0.6, 1), frame_at(tmp_path / "clip.mp4", 0.6))
    path.write_bytes(photo + video[:500])
    assert read(path).reason.startswith("The video in this picture was not read.")


@pytest.mark.parametrize("kind", ["jpeg", "png"])
@pytest.mark.parametrize("exif", [b"", Image.Exif().tobytes()], ids=["plain", "with metadata"])
def test_a_series_of_pictures_is_read_to_its_end(tmp_path, kind, exif):
    with (tmp_path / "series").open("wb") as file:
        for text in [""] * 5 + [TEXT] * 6:
            picture(text).save(file, kind, exif=exif)
    assert texts(tmp_path / "series") == [TEXT]


def test_a_still_is_limited_by_its_pixels_and_an_animation_by_its_sides_too(tmp_path, limit):
    limit(long_side=320, short_side=180, picture_pixels=100_000)
    long = picture("", (50, 2000))
    long.save(tmp_path / "long.png")
    assert probe(tmp_path / "long.png")[:2] == (50, 2000)
    long.save(tmp_path / "long.webp", save_all=True, append_images=[ImageOps.flip(long)])
    picture("", (51, 2000)).save(tmp_path / "large.png")
    for name, cause in (("long.webp", "320×180"), ("large.png", "100,000 pixels")):
        with pytest.raises(FrameTooLarge, match=cause):
            read(tmp_path / name)


def test_an_animation_stops_at_the_limit_of_length(tmp_path, limit):
    limit(seconds=2)
    first, *others = (Image.new("RGB", (32, 32), (40 * n, 0, 0)) for n in range(5))
    first.save(tmp_path / "slow.webp", save_all=True, append_images=others, duration=1500)
    assert "limit of 2 seconds" in read(tmp_path / "slow.webp").reason


@pytest.mark.parametrize("suffix", ["jpg", "png", "bmp"])
def test_a_cut_picture_gives_what_is_there_and_is_incomplete(tmp_path, suffix):
    picture(TEXT, (480, 600)).save(path := tmp_path / f"picture.{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    reading = read(path)
    assert ([c.text for c in reading.captions], reading.reason) == ([TEXT], "The picture is damaged or cut short.")


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "tiff", "gif", "heic"])
def test_a_cut_picture_is_never_complete_and_damage_raises_no_other_error(tmp_path, suffix, limit):
    limit(picture_pixels=10**6)
    image, path, chance = picture("", (128, 64)), tmp_path / f"picture.{suffix}", random.Random(1)
    if suffix == "heic":
        save_heic(image, path)
    else:
        image.save(path, **{"save_all": True, "append_images": [ImageOps.flip(image)]} if suffix != "jpg" else {})
    data = path.read_bytes()
    for _ in range(15):
        path.write_bytes(data[: chance.randrange(1, len(data) - 30)])
        with suppress(VideoError):
            assert not read(path).complete, path.stat().st_size
        flipped = bytearray(data)
        flipped[chance.randrange(min(400, len(data)))] ^= 1 << chance.randrange(8)
        path.write_bytes(flipped)
        with suppress(VideoError):
            list(frames(path))


def test_postscript_is_not_opened(tmp_path):
    """Pillow would start Ghostscript for it."""
    picture("").save(tmp_path / "picture.png", "eps")
    with pytest.raises(VideoError, match="not a video"):
        read(tmp_path / "picture.png")
