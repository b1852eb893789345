"""Opens picture files with Pillow: photographs, screenshots, pages and animations.

FFmpeg would give a HEIC as separate tiles, only one page of a TIFF, and no frame of an animated WebP. Pillow gets an
open file and a fixed list of formats, none of which opens another file or starts a program.
"""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

import cv2
import numpy as np
import pi_heif
import PIL.Image
from PIL.ExifTags import Base as Tag
from PIL.ImageFile import ImageFile

from captions.errors import TooLong, VideoError
from captions.limits import limits
from captions.process.isolation import pulse
from captions.video.pictures.picture import AS_STORED, Display, Image, Picture
from captions.video.pictures.transparency import Background

FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "HEIF")
ANIMATED_FORMATS = ("PNG", "WEBP")  # In the others, further frames are pages.
STILL_DURATION = 0.04  # Seconds, as for one frame of a video.
UNSTATED_DURATION = 0.1  # Seconds for which browsers show a frame of an animation that states none.
ORIENTATIONS = {  # By the value of EXIF's tag.
    2: Display(flip_x=True),
    3: Display(flip_x=True, flip_y=True),
    4: Display(flip_y=True),
    5: Display(transpose=True),
    6: Display(transpose=True, flip_x=True),
    7: Display(transpose=True, flip_x=True, flip_y=True),
    8: Display(transpose=True, flip_y=True),
}
# The first box of an MP4. Each maker of phones points to a motion photo's video in another way, but all append an MP4.
MP4_START = re.compile(rb"(\0\0\0[\x10-\xff]ftyp[ -~]{4})")
# Where one picture ends and the next begins, in a video that is a plain series of pictures.
NEXT_PICTURE = {"JPEG": re.compile(rb"\xff\xd9(\xff\xd8\xff)"), "PNG": re.compile(rb"IEND\xaeB`\x82(\x89PNG)")}
CHUNK_BYTES, CHUNK_OVERLAP = 2**20, 16  # The overlap is longer than each of those patterns.
DAMAGED = "The picture is damaged or cut short."

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False, decode_threads=1)
# Pillow warns of odd metadata and of large pictures. The first does not matter, and the second has our own limit.
warnings.filterwarnings("ignore", module=r"PIL\.")


class Contents(NamedTuple):
    """`pages` has Pillow's frame number for each picture, main one first. `video` is a video's first byte."""

    pages: list[int]
    video: int | None
    damage: str = ""


@contextmanager
def _as_video_errors() -> Iterator[None]:
    try:
        yield
    except PIL.Image.DecompressionBombError as error:
        raise limits().too_many_pixels() from error
    except (VideoError, MemoryError):
        raise
    except Exception as error:  # Pillow's readers raise errors of many kinds for a damaged file.
        if isinstance(error, OSError) and error.errno:  # The storage has failed, not the picture.
            raise
        raise VideoError(DAMAGED) from error


def _open(file: IO[bytes]) -> ImageFile:
    # Pillow has a limit of its own, which must not be lower than ours.
    if PIL.Image.MAX_IMAGE_PIXELS:
        PIL.Image.MAX_IMAGE_PIXELS = max(PIL.Image.MAX_IMAGE_PIXELS, limits().picture_pixels)
    with _as_video_errors():
        return PIL.Image.open(file, formats=FORMATS)


def contents(file: IO[bytes]) -> Contents:
    """What the file holds. One that is no picture counts as a video, for FFmpeg to judge."""
    only_video = Contents([], 0)
    if _has_tracks(file):
        return only_video
    try:
        image = _open(file)
    except VideoError as error:
        if str(error) != DAMAGED:
            raise
        return only_video
    limits().check_picture(*image.size)
    if image.format == "GIF" and _may_be_animated(image, file):
        return only_video
    series = None
    if image.format in NEXT_PICTURE and "mp" not in image.info:  # With that index, further pictures are pages.
        series = _find(NEXT_PICTURE[image.format], file, file.tell())
    # A camera appends depth maps and the like to a photograph, which has metadata.
    if series and not image.info.keys() & {"exif", "xmp"}:
        return only_video
    pages, damage = [image.tell()], ""
    try:
        pages += _other_pages(image)
    except VideoError as error:
        damage = str(error)
    return Contents(pages, _find(MP4_START, file, 1) or series, damage)


def _has_tracks(file: IO[bytes]) -> bool:
    """Whether it is an MP4 or the like. One that calls itself HEIF or AVIF can hold tracks too."""
    place = file.seek(0)
    while len(header := file.read(16)) >= 8 and (place or header[4:8] == b"ftyp"):
        if header[4:8] == b"moov":
            return True
        size = int.from_bytes(header[:4])
        size = int.from_bytes(header[8:]) if size == 1 else size
        if size < 8 or place + size > file.seek(0, os.SEEK_END):
            break
        place = file.seek(place + size)
    return False


def _may_be_animated(gif: ImageFile, file: IO[bytes]) -> bool:
    file.seek(-1, os.SEEK_END)
    if file.read() == b";":  # Without this end mark, later frames may have been cut off.
        with suppress(VideoError), _as_video_errors():
            return bool(getattr(gif, "is_animated", False))
    return True


def _other_pages(image: ImageFile) -> Iterator[int]:
    main, size = image.tell(), image.size
    with _as_video_errors():
        count = 0 if image.format in ANIMATED_FORMATS else getattr(image, "n_frames", 1)
    for page in range(count):
        if page != main and (image.format != "MPO" or _size_of(image, page) == size):
            yield page


def _size_of(jpeg: ImageFile, page: int) -> tuple[int, int] | None:
    """A smaller picture in a JPEG is a thumbnail or a gain map. Editors often drop it, and leave its index entry."""
    with suppress(VideoError), _as_video_errors():
        jpeg.seek(page)
        return jpeg.size
    return None


def _find(pattern: re.Pattern[bytes], file: IO[bytes], start: int) -> int | None:
    """The first byte from `start` on at which the pattern's group matches."""
    for place in range(start, file.seek(0, os.SEEK_END), CHUNK_BYTES):
        pulse()
        file.seek(place)
        if match := pattern.search(file.read(CHUNK_BYTES + CHUNK_OVERLAP)):
            return place + match.start(1)
    return None


def _planes(image: PIL.Image.Image) -> list[Image]:
    """Y, U and V, and the opacity if there is any."""
    if image.mode.startswith(("I", "F")):  # Pillow would clip these deep greys to 255.
        grey = np.nan_to_num(np.asarray(image, np.float32))
        image = PIL.Image.fromarray(cv2.normalize(grey, grey, 0, 255, cv2.NORM_MINMAX).astype(np.uint8))
    mode = "RGBA" if image.has_transparency_data else "RGB"
    pixels = np.asarray(image if image.mode == mode else image.convert(mode))
    width, height = image.size
    even = cv2.copyMakeBorder(pixels, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
    packed = cv2.cvtColor(even, cv2.COLOR_RGBA2YUV_I420 if mode == "RGBA" else cv2.COLOR_RGB2YUV_I420)
    planes = [packed[:height, :width], *packed[len(even) :].reshape(2, len(even) // 2, -1)]
    return [*planes, pixels[..., 3].copy()] if mode == "RGBA" else planes


class ImageDecoder:
    """Decodes one page or animation as far as it can, and notes in `damage` why not further."""

    def __init__(self, file: IO[bytes], page: int) -> None:
        self.damage, self.share_read = "", 0.0
        self._image, self._background = _open(file), Background()
        count = getattr(self._image, "n_frames", 1) if self._image.format in ANIMATED_FORMATS else 1
        self._frames = range(page, page + count)
        if count > 1:
            limits().check_frame(*self._image.size)

    def pictures(self, longest_gap: float = 0.0) -> Iterator[Picture]:
        """Every frame, whatever gap is allowed, since each is drawn over the one before."""
        time = 0.0
        for done, frame in enumerate(self._frames):
            pulse()
            self.share_read = done / len(self._frames)
            try:
                limits().check_length(time)
                with _as_video_errors():
                    picture = self._picture(frame, time)
            except VideoError as error:
                self.damage = f"{error} The rest was not read." if isinstance(error, TooLong) else str(error)
                return
            yield picture
            if self.damage:
                return
            time += picture.duration

    def _picture(self, frame: int, time: float) -> Picture:
        image, still = self._image, len(self._frames) == 1
        image.seek(frame)
        limits().check_picture(*image.size)
        try:
            with _as_video_errors():
                image.load()
        except VideoError as error:
            self.damage, image.tile = str(error), []  # With nothing left to load, Pillow gives the rows that it has.
        pulse()
        duration = STILL_DURATION if still else (image.info.get("duration") or 0) / 1000 or UNSTATED_DURATION
        return Picture(self._background.flatten(_planes(image)), time, duration, self._display(), still=still)

    def _display(self) -> Display:
        try:
            with _as_video_errors():
                return ORIENTATIONS.get(self._image.getexif().get(Tag.Orientation, 1), AS_STORED)
        except VideoError:  # Viewers ignore damaged metadata too.
            return AS_STORED

    @property
    def failure(self) -> VideoError:
        """Why there was no frame."""
        return VideoError(self.damage)

    def first(self) -> Picture:
        picture = next(self.pictures(), None)
        if picture is None:
            raise self.failure
        return picture
