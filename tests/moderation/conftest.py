import pytest
from django.test import Client

from moderation.models import Role, User
from moderation.operations import startup, supervisor
from moderation.operations.worker import Worker, reconcile
from moderation.queues import Job, redis
from moderation.services.terms import rules


@pytest.fixture(scope="session")
def redis_server():
    child = supervisor.start_redis()
    yield
    supervisor.stop([child])


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Ties the media to the database before any test stores a video, as a site's first start does."""
    with django_db_blocker.unblock():
        startup.prepare()


@pytest.fixture
def site(db, redis_server, settings):
    """An empty database and an empty Redis."""
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    redis().flushall()
    rules.rules_at.cache_clear()
    rules.matcher_cache.clear()


@pytest.fixture
def sign_in(site):
    """Makes a user, and returns a client that has them as `user`."""

    def sign_in(name, role):
        client = Client()
        client.user = User.objects.create(username=name, role=role)
        client.force_login(client.user)
        return client

    return sign_in


@pytest.fixture
def admin(sign_in):
    return sign_in("admin", Role.ADMIN)


@pytest.fixture
def moderator(sign_in):
    return sign_in("moderator", Role.MODERATOR)


@pytest.fixture
def colleague(sign_in):
    return sign_in("colleague", Role.MODERATOR)


@pytest.fixture
def uploader(sign_in):
    return sign_in("uploader", Role.UPLOADER)


@pytest.fixture
def work(site, django_capture_on_commit_callbacks):
    """Does all work that is due, through Redis, and fails if a job does."""

    def work():
        with django_capture_on_commit_callbacks(execute=True):
            reconcile()
        queues = [job.queue for job in Job]
        while any(queue.count for queue in queues):
            with django_capture_on_commit_callbacks(execute=True):
                Worker(queues, connection=redis()).work(burst=True, logging_level="WARNING")
        assert not any(queue.failed_job_registry.count for queue in queues)

    return work
