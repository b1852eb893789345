import pytest

from tests.helpers.calling import Caller


@pytest.fixture
def platform(site):
    return Caller()
