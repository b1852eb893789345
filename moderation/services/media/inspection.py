"""What is learnt of a file before it is accepted. This decodes, so it runs in a child, and imports no models."""

from pathlib import Path
from typing import NamedTuple

from captions.video.decoding import Info, probe
from captions.video.opening import open_file, open_video, video_streams
from captions.video.pictures.images import contents
from captions.video.survey import survey

# By FFmpeg's name for the container: its media type, and the video and audio codecs that every browser plays in it.
PLAYABLE = {
    "mov,mp4,m4a,3gp,3g2,mj2": ("video/mp4", {"h264"}, {"aac", "mp3"}),
    "matroska,webm": ("video/webm", {"vp8", "vp9"}, {"opus", "vorbis"}),
}
MAX_START_SECONDS = 0.001  # Of the first frame. A later start would put the player out of step with the captions.


class Facts(NamedTuple):
    """Fields of a Video. `duration` is measured, and None for a picture file, even an animated one."""

    width: int
    height: int
    duration: float | None
    media_type: str


def inspect(path: Path) -> Facts:
    """Raises VideoError if the file is no video, or is past a limit."""
    info = probe(path)
    with open_file(path) as file:
        if contents(file).pages:
            return Facts(info.width, info.height, None, "")
    return Facts(info.width, info.height, round(survey(path).seconds, 3) or None, playable_type(path, info))


def playable_type(path: Path, info: Info) -> str:
    """The media type under which browsers play the file as it is, or "" if they do not."""
    with open_video(path) as container:
        media_type, video_codecs, audio_codecs = PLAYABLE.get(container.format.name, ("", set(), set()))
        video = video_streams(container)[0]
        if not all(stream.codec_context for stream in (video, *container.streams.audio)):
            return ""
        playable = (
            video.codec_context.codec.canonical_name in video_codecs
            and video.pix_fmt in ("yuv420p", "yuvj420p")
            and all(audio.codec_context.codec.canonical_name in audio_codecs for audio in container.streams.audio)
            # A browser cannot seek without a duration, and its clock would not start at the first frame.
            and info.duration
            and (video.start_time or 0) * (video.time_base or 0) < MAX_START_SECONDS
        )
    return media_type if playable else ""
