import pytest
from support.classroom import Classroom


@pytest.fixture
def room(tmp_path, monkeypatch):
    return Classroom(tmp_path / "course", monkeypatch)
