"""Files are listed, sent, cancelled, retried and deleted at once. Nothing deadlocks, and each file keeps one row."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from moderation.models import Batch, Role, Upload, User, Video
from moderation.operations import startup
from moderation.services.uploads import batches, intake
from tests.helpers import making
from tests.helpers.sites import Site

FILES = [batches.Listed(f"{number}.mp4", 1) for number in range(40)]


def everything_at_once():
    startup.prepare()
    admin = User.objects.create(username="admin", role=Role.ADMIN)
    batch = Batch.objects.create(sender=admin, name="batch")

    def send(file):
        row = batches.list_files(batch, FILES)[file]
        with intake.copy_of(making.DEMO) as path:
            intake.accept(row, path)

    def delete():
        if video := Video.objects.first():
            intake.delete(admin, video)

    def act(seed):
        chance = random.Random(seed)
        for file in FILES:
            send(file)
            chance.choice([delete, lambda: batches.cancel(admin, batch), *[lambda: batches.retry(batch)] * 3])()
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(act, range(4)))
    batches.retry(batch)
    for file in FILES:
        send(file)
    return [[row.name, bool(row.video_id) != bool(row.outcome)] for row in Upload.objects.order_by("pk")]


@pytest.mark.full
def test_each_file_ends_with_a_video_or_an_outcome(tmp_path):
    rows = Site.on("postgresql", tmp_path).call(everything_at_once)
    assert rows == [[file.name, True] for file in FILES]
