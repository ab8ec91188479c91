import pytest

from ctestlab.datasets import download


@pytest.fixture
def public_data(monkeypatch):
    """Skip unless the public data is on disk: tests never download it."""

    def refuse(name, pin):
        pytest.skip("needs the public data: set CTESTLAB_DATA to its folder")

    monkeypatch.setattr(download, "_download", refuse)
