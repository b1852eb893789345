"""Sets limits for one test, in this process and in its children."""

import pytest

from captions.process import isolation


@pytest.fixture
def limit(monkeypatch):
    def limit(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"CAPTIONWATCH_MAX_{name.upper()}", str(value))
        isolation.dismiss()

    yield limit
    isolation.dismiss()
