"""What a video shows at one moment, as evidence for a decision that no detection supports."""

from captions.geometry import Box
from moderation.models import Part, StoredCaption, Video
from moderation.services.matching import repeats

MAX_LINES = 20
LARGE_SHARE = 0.7  # Of the tallest line's height. Smaller lines are mostly signs and logos, and come last.


def parts_at(video: Video, time: float) -> list[Part]:
    """A part for each line on screen, or a single one without text."""
    time = min(time, video.duration or time)
    lines = repeats.distinct(StoredCaption.objects.filter(scan=video.pk, start__lte=time, end__gt=time))
    picture = Box(0, 0, video.width, video.height)
    large = LARGE_SHARE * max((line.height for line in lines), default=0)
    lines.sort(key=lambda line: (line.stream, line.height < large, line.y, line.x))
    parts = [part for line in lines if (part := _visible_part(line, time, picture))]
    return parts[:MAX_LINES] or [Part(text="", span=[0, 0], time=time, box=None, stream=0)]


def _visible_part(line: StoredCaption, time: float, picture: Box) -> Part | None:
    """Of a moving line, only the characters that are in the picture at that time."""
    caption = line.unpack()
    vx, vy = caption.velocity
    shown = [(c.text, c.box.moved(vx * (time - c.time), vy * (time - c.time))) for c in caption.characters]
    if vx or vy:
        shown = [(text, box) for text, box in shown if box.intersection(picture).area]
    if not shown:
        return None
    box = None if line.subtitle else list(Box.around(box for _, box in shown))
    return Part(text="".join(text for text, _ in shown).strip(), span=[0, 0], time=time, box=box, stream=line.stream)
