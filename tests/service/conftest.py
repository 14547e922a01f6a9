import pytest

from support.scripted import Room


@pytest.fixture
def room(tmp_path):
    with Room(tmp_path, speed=4) as room:
        yield room
