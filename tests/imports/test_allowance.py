from base64 import b64encode

import pytest

from games.imports import allowance
from games.imports.allowance import upload_allowance
from games.tables.errors import SourceError
from tests.api.calling import member
from tests.factories import GameFactory
from tests.imports.importing import write


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setattr(allowance, "MAX_MEMORY", 10_000)
    monkeypatch.setattr(allowance, "ALWAYS_ALLOWED", 1000)


def test_uploads_share_the_memory_while_they_last_and_a_small_one_always_fits():
    with upload_allowance() as first, upload_allowance() as second:
        first.take("x" * 9500)
        second.take("x")
        with pytest.raises(SourceError, match="Another large import"):
            second.take("x" * 1000)
    with upload_allowance() as later:
        later.take("x" * 9500)


@pytest.mark.django_db
@pytest.mark.parametrize("name", ["table.csv", "review.txt"])
def test_a_zip_counts_as_what_its_texts_take_in_memory(tmp_path, name):
    write(path := tmp_path / "in.zip", {name: "text\n" + "word " * 600 + "\N{GRINNING FACE}"})
    body = {"file": path.name, "files": {path.name: b64encode(path.read_bytes()).decode()}}
    game = GameFactory()
    reply = member(game)("POST", f"games/{game.slug}/tasks/", body, 400)
    assert "the most for an upload" in reply["detail"]
