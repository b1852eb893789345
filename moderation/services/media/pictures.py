"""Evidence pictures, cut from the video by seeking, so that a hit found long after the scan gets them too."""

import hashlib
import json
from contextlib import suppress

from redis import RedisError

from captions.errors import Crashed, VideoError
from captions.geometry import Box
from captions.process.isolation import isolated
from moderation import storage
from moderation.models import Detection, Part, Video
from moderation.queues import redis
from moderation.services.media import stills

# The pictures that a moderator sees without scrolling are cut ahead; the rest, when a page asks for them.
TERMS_CUT_AHEAD = 4
# A frame that hangs the decoder would else hold up a thread of the web server for minutes, at each visit.
REST_SECONDS = 600


def picture(video: Video, part: Part | None, kind: str) -> str:
    """Where in the storage the picture of a part lies, or with None that of the video as a whole."""
    if not video.file:
        raise FileNotFoundError
    part = part or Part(text="", span=[0, 0], time=0.0, box=None, stream=0)
    digest = hashlib.sha256(json.dumps([part["stream"], part["time"], part["box"]]).encode()).hexdigest()[:16]
    paths = {name: f"{video.folder}/{digest}-{name}.jpg" for name in stills.SIDES}
    if not storage.exists(paths[kind]):
        for name, jpeg in _cut(video, part, f"captionwatch:no-picture:{video.uid}:{digest}").items():
            storage.write(paths[name], jpeg)
        if not Video.objects.filter(pk=video.pk).exists():  # It was deleted meanwhile.
            storage.delete_folder(video.folder)
    return paths[kind]


def _cut(video: Video, part: Part, resting: str) -> dict[str, bytes]:
    with suppress(RedisError):
        if redis().exists(resting):
            raise Crashed("This frame took the decoder down a moment ago.")
    box = Box(*part["box"]) if part["box"] else None
    try:
        return isolated(stills.cut, str(video.file), part["time"], part["stream"], box, brief=True)
    except Crashed:
        with suppress(RedisError):
            redis().set(resting, 1, ex=REST_SECONDS)
        raise


def cut_ahead(video_id: int) -> None:
    """The job that has a newly flagged video's first pictures ready before anyone opens it."""
    firsts: dict[str, Detection] = {}
    detections = Detection.objects.filter(video=video_id).select_related("video")
    for detection in detections.order_by("-severity", "likely", "start"):
        firsts.setdefault(detection.key, detection)
    for detection in list(firsts.values())[:TERMS_CUT_AHEAD]:
        with suppress(VideoError, OSError):  # The page will say that there is no picture.
            picture(detection.video, detection.parts[0], "frame")
