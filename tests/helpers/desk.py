"""What a moderator does and sees, through Django's test client."""

import csv
import io

from django.urls import reverse

from tests.helpers import making


def table(response):
    data = response.getvalue()
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def exported(client, **filters):
    return table(client.get(reverse("export_queue"), {"state": "all"} | filters))


def mark_false(client, clip, term, **fields):
    address = reverse("false_match", args=[clip.uid, clip.detections.get(term=term).pk])
    return client.post(address, {"false": "true", "video": making.seen(clip)} | fields).json()


def verdicts(video):
    return dict(video.detections.values_list("term", "verdict"))
