"""What was read in a video."""

from typing import Self

from django.db import models

from captions.caption import Caption, Character
from captions.geometry import Box
from moderation.models.content.tasks import Scan


class StoredCaption(models.Model):
    """A `Caption`, laid out so that matching need not load the bulky `characters`."""

    scan = models.ForeignKey(Scan, models.CASCADE, related_name="captions")
    method = models.CharField(max_length=10, blank=True)  # That of the second look which read it, if one did.
    text = models.TextField()
    start = models.FloatField()
    end = models.FloatField()
    x = models.IntegerField()
    y = models.IntegerField()
    width = models.IntegerField()
    height = models.IntegerField()
    stream = models.PositiveSmallIntegerField()
    subtitle = models.BooleanField()
    code = models.BooleanField(db_default=False)  # The text is the payload of a QR code.
    confidence = models.FloatField()
    velocity_x = models.FloatField()
    velocity_y = models.FloatField()
    # [[index in the text, runners-up], ...], or null if there are none.
    runners_up = models.JSONField(null=True)
    # [[x, y, width, height, time, confidence], ...], one for each code point of the text.
    characters = models.JSONField()

    def __str__(self) -> str:
        return self.text

    @classmethod
    def pack(cls, scan_id: int, caption: Caption, method: str = "") -> Self:
        return cls(
            scan_id=scan_id,
            method=method,
            text=caption.text,
            start=caption.start,
            end=caption.end,
            **caption.box._asdict(),
            stream=caption.stream,
            subtitle=caption.subtitle,
            code=caption.code,
            confidence=caption.confidence,
            velocity_x=caption.velocity[0],
            velocity_y=caption.velocity[1],
            runners_up=list(caption.runners_up.items()) or None,
            characters=[[*c.box, round(c.time, 6), round(c.confidence, 3)] for c in caption.characters],
        )

    def unpack(self) -> Caption:
        runners_up = dict(self.runners_up or ())
        characters = tuple(
            Character(text, Box(*box), time, confidence, runners_up.get(index, ""))
            for index, (text, (*box, time, confidence)) in enumerate(zip(self.text, self.characters, strict=True))
        )
        box, velocity = Box(self.x, self.y, self.width, self.height), (self.velocity_x, self.velocity_y)
        source = (self.stream, self.subtitle, self.code)
        return Caption(self.text, self.start, self.end, box, self.confidence, characters, velocity, *source)
