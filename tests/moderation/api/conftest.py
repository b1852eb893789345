import pytest

from tests.moderation.calling import Caller


@pytest.fixture
def platform(site):
    return Caller()
