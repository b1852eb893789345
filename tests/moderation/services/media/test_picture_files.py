import av
import cv2
import numpy as np
import pytest
from django.urls import reverse
from PIL import Image

from moderation import storage
from moderation.models import Video
from tests.helpers import making
from tests.helpers.pictures import picture, save_heic


@pytest.mark.parametrize("name", ["photo.heic", "sticker.webp", "pages.tiff", "screenshot.png"])
def test_a_picture_is_accepted_flagged_and_shown(moderator, work, tmp_path, name):
    path, image = tmp_path / name, picture("online casino", (512, 256))
    if name == "photo.heic":
        save_heic(image, path)
    elif name == "screenshot.png":
        page = Image.new("RGB", (512, 8300), "white")
        page.paste(image, (0, 8000))
        page.save(path)
    else:
        picture("", image.size).save(path, save_all=True, append_images=[image], duration=500)
    making.keyword_list("casino")
    uploaded = making.upload(moderator, name, path.read_bytes()).video
    work()
    video = Video.objects.get(pk=uploaded.pk)
    assert moderator.get(video.get_absolute_url()).status_code == 200
    work()
    jpeg = moderator.get(reverse("picture", args=[video.uid, video.detections.get().pk, 0, "crop"])).getvalue()
    letters = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE) < 20
    assert letters.mean() > 0.02
    with storage.open(video.preview_path) as file, av.open(file) as preview:
        assert next(preview.decode(video=0)).time == 0
