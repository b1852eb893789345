"""Makes the rows that tests start from. A video's captions are given, so that no model has to read them."""

from pathlib import Path
from secrets import token_hex

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

import moderation
from captions.caption import Caption, Character, Reading
from captions.geometry import Box
from moderation import storage
from moderation.models import Batch, KeywordList, Role, Scan, User, Video
from moderation.services.matching import rematching
from moderation.services.scans import scanning
from moderation.services.terms import keywords

DEMO = Path(moderation.__file__).parent / "services" / "demo.mp4"


def caption(text, start=1.0, y=450, runners_up=None, **fields):
    characters = tuple(
        Character(c, Box(100 + 20 * n, y, 20, 30), start + 0.5, 0.9, (runners_up or {}).get(n, ""))
        for n, c in enumerate(text)
    )
    return Caption(text, start, start + 1.5, Box(100, y, 20 * len(text), 30), 0.9, characters, **fields)


def unread_video(name="clip.mp4", sender=None, batch=None):
    video = Video(sha256=token_hex(32), name=name, size=1, width=960, height=540, duration=10, media_type="video/mp4")
    video.file = f"{video.folder}/original"
    storage.write(str(video.file), DEMO.read_bytes())
    video.save()
    Scan.objects.create(video=video)
    sender = sender or User.objects.get_or_create(username="sender", role=Role.UPLOADER)[0]
    (batch or Batch.objects.create(sender=sender, name="batch")).uploads.create(name=name, video=video)
    return video


def read(video, *lines, **fields):
    captions = [caption(line, 1.0 + 5 * n) if isinstance(line, str) else line for n, line in enumerate(lines)]
    scanning.store(Scan.objects.filter(video=video), Reading(captions, **fields))
    return fresh(video)


def look(video, method, *lines, **fields):
    scanning.look_again(video, method)
    scanning.store(video.looks.filter(method=method), Reading(list(lines), **fields))
    return fresh(video)


def video(*lines, name="clip.mp4", sender=None, batch=None, **fields):
    return read(unread_video(name, sender, batch), *lines, **fields)


def rematch():
    rematching.catch_up(Video.objects.all())


def keyword_list(*terms, name="Scams", **fields):
    made = KeywordList(name=name, **fields)
    keywords.save_list(None, made)
    keywords.add_terms(None, made, terms)
    return made


def fresh(row):
    return type(row).objects.get(pk=row.pk)


def seen(video):
    """What a page that shows the video now would post."""
    return f"{video.uid}:{fresh(video).version}"


def decide(client, video, verdict, **fields):
    fields = {"video": seen(video), "verdict": verdict} | fields
    return client.post(reverse("decide", args=[video.uid]), fields, follow=True)


def upload(client, name, data):
    addresses = client.post(reverse("start_batch"), {"name": name}).json()
    answer = client.post(addresses["files"], {"file": SimpleUploadedFile("file", data), "path": name})
    assert answer.status_code == 200
    return Batch.objects.latest("pk").uploads.get()
