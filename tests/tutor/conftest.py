import pytest

from treebook import reviewing


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    """What a search finds must not depend here on how busy the machine is."""
    monkeypatch.setattr(reviewing, "SECONDS", 300)
