import csv
import json
from hashlib import sha256
from io import BytesIO

import pytest
from arro3.io import read_parquet
from django.contrib.auth.models import User

from games.audits.checks import draw_checks
from games.datasets.exports import choices_of, export_game
from games.datasets.jobs import request_export
from games.players.accounts import erase_player
from games.players.models import Player
from tests.datasets.games import files_of, link_game, picture_game, word_game, write_bundle
from tests.factories import PlayerFactory
from tests.playing import key, run_jobs

pytestmark = pytest.mark.django_db


def columns_in(parquet):
    table = read_parquet(BytesIO(parquet)).read_all()
    return {name: table[name].to_pylist() for name in table.column_names}


def text_of(files):
    """All that the files hold, with Parquet unpacked."""
    return str([columns_in(d) if n.endswith(".parquet") else d for n, d in files.items()])


def test_every_file_has_its_checksum():
    files = files_of(write_bundle(picture_game(), media=True))
    lines = files.pop("SHA256SUMS").decode().splitlines()
    sums = {name: sha256(data).hexdigest() for name, data in files.items()}
    assert {line[66:]: line[:64] for line in lines} == sums
    for file in json.loads(files["croissant.json"])["distribution"]:
        assert file["sha256"] == sums[file["contentUrl"]]


def test_images_come_with_their_labels():
    game = picture_game()
    files = files_of(write_bundle(game, media=True))
    listed = columns_in(files["images/metadata.parquet"])
    labels = dict(zip(listed["task"], listed["label"], strict=True))
    assert labels == {"007": "cat", "NA": "cat", "a #1 é.jpg": "=dog é"}
    for task, name in zip(listed["task"], listed["file_name"], strict=True):
        with game.tasks.get(name=task).image.open() as image:
            assert files[f"images/{name}"] == image.read()


def test_columns_and_files_stay_out_until_they_are_chosen():
    game = picture_game()
    image = game.tasks.first().image.name
    plain = text_of(files_of(write_bundle(game)))
    assert not [s for s in ("private note", image, "answered_at", "solved_at") if s in plain]
    files = files_of(write_bundle(game, columns=["site"]))
    assert sorted(columns_in(files["labels.parquet"])["site"]) == ["00", "01", "02"]
    assert "private note" not in text_of(files)


def test_linked_data_takes_no_column_that_was_not_chosen():
    game = link_game()
    assert b"within" not in files_of(write_bundle(game))["links.jsonld"]
    assert b"within" in files_of(write_bundle(game, columns=["predicate"]))["links.jsonld"]


def test_words_that_nobody_agreed_on_stay_out_until_they_are_chosen():
    game = word_game()
    files = files_of(write_bundle(game))
    assert "rudeword" not in text_of(files)
    labels, answers = (columns_in(files[f"{what}.parquet"]) for what in ("labels", "answers"))
    assert (labels["label"], labels["status"]) == (["tree", None], ["solved", "disputed"])
    assert sorted(answers["label"], key=str) == [None] * 4 + ["tree"] * 2
    assert "rudeword" in text_of(files_of(write_bundle(game, all_words=True)))


def test_a_withdrawn_task_stays_out_with_its_answers_and_image():
    game = picture_game()
    game.tasks.filter(name="a #1 é.jpg").update(status="withdrawn")
    files = files_of(write_bundle(game, media=True))
    assert "a #1" not in text_of(files)
    assert len([name for name in files if name.endswith(".jpg")]) == 2


def test_the_card_gives_counts_accuracy_and_terms():
    game = picture_game()
    assert b"not audited" in files_of(write_bundle(game))["README.md"]
    draw_checks(game)
    game.checks.update(done=True, label=key(game, "cat"))
    card = files_of(write_bundle(game, citation="Cite us."))["README.md"].decode()
    for fact in (
        *("license: cc-by-4.0", "    Cite us.", "| solved | 3 |", "| cat | 2 |", "66.7% (95%"),
        *("controls | 6 |", "gave them | 2 |", "at least 2 agreeing answers"),
    ):
        assert fact in card


def test_only_counted_players_are_thanked_and_their_names_stay_text():
    game = word_game()
    kept, erased, excluded = Player.objects.order_by("pk")
    names = {kept: "<b>[x](y)", erased: "Erased One", excluded: "Excluded One"}
    for player, name in names.items():
        Player.objects.filter(pk=player.pk).update(credit=name)
    PlayerFactory(credit="Other One")
    erase_player(erased)
    game.participants.filter(player=excluded).update(excluded=True)
    card = files_of(write_bundle(game))["README.md"].decode()
    assert card.endswith("named:\n\n- \\<b\\>\\[x\\](y)\n")


@pytest.mark.parametrize("make", [picture_game, link_game, word_game])
def test_no_export_holds_a_players_name_or_email(make):
    game = make()
    for player in Player.objects.all():
        player.user = User.objects.create(username=f"hidden{player.pk}", email="hidden@example.org")
        player.name = "Hidden Name"
        player.save()
    found = files_of(write_bundle(game, media=True, all_words=True, columns=game.columns))
    for what, formats in choices_of(game).items():
        for format in set(formats) - {"zip"}:
            request_export(game, what, format)
    run_jobs()
    for export in game.exports.exclude(what="bundle"):
        with export.open() as file:
            found[str(export)] = file.read()
    worker = next(csv.DictReader(found["answers.csv"].decode().splitlines()))["worker"]
    assert sum(worker in text_of({name: data}) for name, data in found.items()) == 5
    assert "hidden" not in text_of(found).lower().replace("hidden controls", "")


@pytest.mark.parametrize("make", [picture_game, link_game, word_game])
def test_progress_ends_at_its_total(make, tmp_path):
    write_bundle(game := make(), media=True)
    for what, formats in choices_of(game).items():
        told = []
        export_game(game, what, tmp_path / "out", formats[-1], lambda *p, t=told: t.append(p))
        (_, first, _), (_, last, total) = told[0], told[-1]
        assert first == 0 < last == total
