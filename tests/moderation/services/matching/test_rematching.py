import pytest

from moderation.models import State, Video
from moderation.queues import Job
from moderation.services.matching import rematching
from moderation.services.terms import keywords
from tests.helpers import making


@pytest.fixture
def plan(site, monkeypatch, django_capture_on_commit_callbacks):
    """Has a round of two steps of two videos queued, and gives the ids of each step."""
    monkeypatch.setattr(rematching, "VIDEOS_A_STEP", 2)
    monkeypatch.setattr(rematching, "STEPS_A_ROUND", 4)

    def plan():
        with django_capture_on_commit_callbacks(execute=True):
            rematching.rematch()
        return [job.args for job in Job.matching.queue.jobs]

    return plan


def test_edits_do_not_take_back_the_progress_of_a_rematch(plan):
    videos = [making.video("casino") for _ in range(12)]
    keyword_list = making.keyword_list("casino")
    for number in range(3):
        for ids in plan():
            rematching.rematch(*ids)
        Job.matching.queue.empty()
        keywords.add_terms(None, keyword_list, [f"term {number}"])
    assert Video.objects.filter(state=State.REVIEW).count() == len(videos)


def test_a_round_is_shared_out_in_steps_with_the_queue_first_and_is_not_queued_twice(plan):
    keyword_list = making.keyword_list("casino")
    flagged, *clean = [making.video(text).pk for text in ("casino", "a", "b", "c")]
    keywords.add_terms(None, keyword_list, ["bitcoin"])
    assert plan() == plan() == [(flagged, clean[2]), (clean[1], clean[0])]
