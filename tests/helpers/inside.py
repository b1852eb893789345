"""What `Site.call` runs inside another site."""

import hashlib
import os
import signal
from pathlib import Path
from secrets import token_bytes

from django.conf import settings
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from django.test import Client
from django.urls import reverse

from moderation import storage, webhooks
from moderation.access import tokens
from moderation.models import AuditEntry, Decision, Detection, Role, User, Video
from moderation.operations import startup
from moderation.operations.backup import restoring, saving, tables
from moderation.services import search
from moderation.services.deciding import review
from moderation.services.uploads import intake
from moderation.webhooks import delivering, reports
from tests.helpers import making
from tests.helpers.sites import Site


def rows():
    """Every value in the database, whichever migration it is at."""
    models = tables.models_at([key for key in startup.applied_migrations() if key[0] in tables.APPS])
    return {table: list(model._base_manager.order_by("pk").values()) for table, model in models.items()}


def _refused(change):
    try:
        with transaction.atomic():
            change()
    except IntegrityError as error:
        return "append-only" in str(error)
    return False


def _sha256(name):
    with storage.open(name) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def opened(token=""):
    """Opens the site as `serve` would, and says what it holds and does."""
    startup.prepare()
    entries, decisions = AuditEntry.objects.all(), Decision.objects.all()
    changes = [lambda: entries.update(subject=""), entries.delete, lambda: decisions.update(note="")]
    facts = {
        "rows": rows(),
        "secret_key": settings.SECRET_KEY,
        "files": [_sha256(video.file.name) == video.sha256 for video in Video.objects.all()],
        "found": [[caption.text for caption in search.find(query, 9)] for query in ("微", "카지노", "CASINO")],
        "password": User.objects.get(username="审核员").check_password("correct horse battery"),
        "token": str(tokens.holder(token)),
        "guarded": list(map(_refused, changes)),
    }
    with transaction.atomic():
        facts["next_video"] = Video.objects.create(sha256="", size=0, width=0, height=0).pk
        transaction.set_rollback(True)
    return facts


def _add_video(user):
    video = making.video("请加微信", sender=user)
    storage.write(video.file.name, token_bytes(1000))
    Video.objects.filter(pk=video.pk).update(sha256=_sha256(video.file.name))
    return video


def change_much():
    """Adds two videos, decides one, and deletes the other and the oldest that there is."""
    user = User.objects.get(role=Role.ADMIN, is_program=False)
    kept, fleeting = _add_video(user), _add_video(user)
    review.decide(user, kept.pk, kept.version, "violation")
    intake.delete(user, fleeting)
    intake.delete(user, Video.objects.earliest("pk"))


def back_up_while_changing(path):
    """Another process changes the site at each of the worst moments."""
    other, moments = Site(settings.DATA_DIR, **os.environ), set()

    def once(moment, *call):
        if moment not in moments:
            moments.add(moment)
            other.call(*call)

    def copy(tar, name, copy=saving._copy):
        once("first file", change_much)
        if "snapshot" in moments:
            once("file of a row in the snapshot", delete, name)
        return copy(tar, name)

    def snapshot(snapshot=saving._snapshot):
        once("snapshot", change_much)
        return snapshot()

    def dump(model, dump=tables.dump):
        yield from dump(model)
        once("between tables", change_much)

    saving._copy, saving._snapshot, tables.dump = copy, snapshot, dump
    return *saving.save(Path(path)), len(moments)


def resume_webhook(url):
    """Makes the webhook that the restore paused active at this address. Returns each video's report."""
    assert not delivering.dispatch()
    webhooks.change_endpoint(None, webhooks.paused_by_restore().get(), url=url, active=True)
    assert not webhooks.paused_by_restore()
    for sender in delivering.dispatch():
        sender.join()
    videos = list(reports.load(Video.objects.all()))
    return reports.describe(videos, reports.findings(videos))


def reverse_decision():
    """Returns the video's new version."""
    video = Video.objects.filter(state="violation").latest("pk")
    review.undo(video.decision.user, video.decision.pk)
    return reports.version(reports.load(Video.objects.all()).get(pk=video.pk))


def delete(name):
    intake.delete(None, Video.objects.get(file=name))


def restore_until_killed(path):
    restoring._load_secret_key = lambda key: os.kill(os.getpid(), signal.SIGKILL)
    restoring.restore(Path(path))


def back_up_until_stopped(path):
    saving._write_database = lambda tar: signal.raise_signal(signal.SIGTERM)
    call_command("backup", path)


def session_settings():
    with connection.cursor() as cursor:
        cursor.execute("SELECT current_setting('jit'), current_setting('idle_in_transaction_session_timeout')")
        return cursor.fetchone()


def contents():
    return [sorted(startup.applied_migrations()), list(storage.files("videos"))]


def prepare():
    startup.prepare()


def back_up(path):
    return saving.save(Path(path))


def pages_of_previewed_clips():
    """Once all previews are made: a moderator's cookie, and the addresses of each clip's picture and preview."""
    if Video.objects.exclude(preview__status="complete").exists():
        return None
    client = Client()
    client.force_login(User.objects.create(username="moderator"))
    uids = Detection.objects.values_list("video__uid", "pk")
    pages = [(reverse("picture", args=[uid, pk, 0, "crop"]), reverse("play", args=[uid])) for uid, pk in uids]
    return {"Cookie": f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"}, pages
