import csv
import json

import pytest
from django.core.management import CommandError, call_command

from games.aggregation.jobs import recompute_game
from games.datasets import answers
from games.datasets.labels import imported_names, labels_table
from games.evaluation.log import read_log
from games.inference.state import Outcome
from games.jobs.queue import enqueue
from games.rounds.dealing import deal_round
from games.rounds.models import Card
from games.tasks.adding import add_tasks
from games.tasks.models import Task
from tests.datasets.games import LYON, PARIS, link_game
from tests.factories import PlayerFactory, make_game
from tests.playing import answer, play_out, play_round, right, wrong

pytestmark = pytest.mark.django_db


@pytest.fixture
def export(tmp_path):
    def run(game, what="labels"):
        call_command("export", game.slug, "--what", what, "--out", tmp_path / "out.csv")
        with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    return run


def test_solved_tasks_carry_their_label_and_who_decided(export, monkeypatch):
    monkeypatch.setattr("games.datasets.labels.PAGE", 3)
    game = make_game()
    play_out(game)
    rows = export(game)
    assert list(rows[0]) == [
        *("task", "label", "status", "answers", "confidence", "decided_by", "review"),
        *("score_cat", "score_dog", "solved_at", "text"),
    ]
    assert sorted(row["task"] for row in rows) == sorted(task.name for task in game.tasks.all())
    closed_at = game.rounds.get(number=4).closed_at.isoformat(timespec="milliseconds")
    for row in rows:
        assert (row["label"], row["status"]) == (row["text"].split()[0], "solved")
        found = row["decided_by"], row["answers"], row[f"score_{row['label']}"], row["solved_at"]
        expert = game.tasks.get(name=row["task"]).truth
        assert found == (("expert", "0", "", "") if expert else ("players", "4", "1.0", closed_at))


def test_an_open_task_has_no_label_and_a_disputed_one_its_best_guess(export):
    game = make_game(tasks=1, controls=0, controls_per_round=0, answer_cap=4)
    for choose in (right, right, wrong):
        play_round(game, choose=choose)
    columns = ["label", "status", "decided_by", "review", "score_cat"]
    assert [export(game)[0][c] for c in columns] == ["", "open", "", "", "0.5"]
    play_round(game)
    assert [export(game)[0][c] for c in columns] == ["cat", "disputed", "", "answer cap", "0.75"]


def test_imported_columns_follow_and_never_hide_ours(export):
    game = make_game(tasks=0, controls=0)
    add_tasks(game, [Task(name="007", text="=1+1", data={"Label": "old", "Depth": "-3.5"})])
    add_tasks(game, [Task(name="008", data={"site": "B"})])
    first, second = export(game)
    assert list(first.items())[-4:] == [
        *[("text", "'=1+1"), ("imported_label", "old"), ("depth", "-3.5"), ("site", "")]
    ]
    assert (first["task"], first["label"], second["site"]) == ("007", "", "B")


def test_a_renamed_column_does_not_take_another_columns_name():
    names = imported_names(["label", "imported_label", "A", "a"], ["label"])
    assert names == ["imported_imported_label", "imported_label", "a", "imported_a"]


def test_answers_are_the_counted_cards_of_closed_rounds(export, monkeypatch):
    monkeypatch.setattr(answers, "ROUNDS_A_PAGE", 2)
    game = make_game()
    play_round(make_game())
    repeated = play_round(game).cards.get(position=0)
    Card.objects.filter(pk=repeated.pk).update(repeat=1)
    play_round(game, choose=lambda card: right(card) if card.control else Outcome.SKIPPED)
    play_round(game, choose=wrong)
    answer(deal_round(game, PlayerFactory()), cards=3)

    rows = export(game, "answers")
    assert list(rows[0])[:3] == ["task", "worker", "label"]
    assert "".join(row["round"] for row in rows) == "11111" + "22" + "333333"
    assert [row["control"] for row in rows[5:7]] == ["true", "true"]
    for row in rows:
        careful = row["round"] != "3"
        assert game.tasks.get(name=row["task"]).text.startswith(row["label"]) == careful
        assert float(row["reliability"]) == pytest.approx(1 if careful else 0.2466, abs=1e-4)


def test_a_worker_is_one_pseudonym_in_a_game_and_another_in_the_next(export):
    player, games = PlayerFactory(name="Secret Name"), [make_game(tasks=8), make_game()]
    for game in (games[0], *games):
        play_round(game, player)
    tables = [export(game, "answers") for game in (games[0], *games)]
    first, again, other = ({row["worker"] for row in table} for table in tables)
    assert len(first) == 1
    assert first == again != other
    assert "Secret" not in str(tables)


@pytest.mark.parametrize(
    ("out", "reason"),
    [("missing/out.csv", "No such file"), (".", "a folder"), ("out.xlsx", "Formats: csv")],
)
def test_a_file_that_cannot_be_written_is_refused_with_the_reason(tmp_path, out, reason):
    with pytest.raises(CommandError, match=reason):
        call_command("export", make_game().slug, "--out", tmp_path / out)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("out", "start"),
    [("a.jsonl", b'{"task"'), ("a.PARQUET", b"PAR1"), ("a.zip", b"PK"), ("a.txt", b"task,")],
)
def test_the_format_follows_the_name_unless_it_is_given(tmp_path, out, start):
    game, path = make_game(), tmp_path / out
    call_command("export", game.slug, "--out", path)
    assert path.read_bytes().startswith(start)
    call_command("export", game.slug, "--out", path, "--format", "csv")
    assert path.read_bytes().startswith(b"task,")


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet"])
def test_replay_reads_the_answers(tmp_path, capsys, format):
    play_out(game := make_game())
    path = tmp_path / f"answers.{format}"
    call_command("export", game.slug, "--what", "answers", "--out", path)
    log, controls = read_log(path).answers, read_log(path).controls
    experts = game.tasks.exclude(truth="").filter(name__in=[answer.task for answer in log])
    assert controls == {task.name: game.kind.name(task.truth) for task in experts} != {}
    assert len(log) == Card.objects.count() == 24
    assert all(game.tasks.get(name=a.task).text.startswith(a.label) for a in log)
    capsys.readouterr()
    call_command("replay", str(path))
    text = capsys.readouterr().out
    assert "24 answers" in text
    assert f"{len(controls)} tasks were expert controls, as in the log" in text


def test_labels_name_each_tasks_file(export):
    game = make_game(tasks=0, controls=0)
    add_tasks(game, [Task(name="a", image="ab/1.jpg"), Task(name="b", items={"audio": "cd/2.mp3"})])
    files = [(row["image_file"], row["audio_file"]) for row in export(game)]
    assert files == [("ab/1.jpg", ""), ("", "cd/2.mp3")]


def test_some_tasks_give_the_same_rows_as_all():
    play_out(game := make_game())
    whole = list(labels_table(game, game.tasks.all()).rows)
    some = game.tasks.filter(name__in=[whole[1][0], whole[5][0]])
    assert list(labels_table(game, some).rows) == [whole[1], whole[5]]


def test_places_are_points_with_their_labels(tmp_path):
    game, path = make_game(tasks=2, controls=0), tmp_path / "out.geojson"
    with pytest.raises(CommandError, match="it has no places"):
        call_command("export", game.slug, "--out", path)
    add_tasks(game, [Task(name="007", items={"place": {"lat": -33.5, "lon": 9.25}})])
    call_command("export", game.slug, "--out", path)
    first, *rest = json.loads(path.read_text())["features"]
    assert first["geometry"] == {"type": "Point", "coordinates": [9.25, -33.5]}
    assert (first["properties"]["task"], first["properties"]["status"]) == ("007", "open")
    assert [feature["geometry"] for feature in rest] == [None, None]


def test_linked_data_asserts_only_the_accepted_links(tmp_path):
    call_command("export", link_game().slug, "--out", path := tmp_path / "out.jsonld")
    graph = json.loads(path.read_text())["@graph"]
    assert [(s["object"], s["accepted"], len(s["subject"]) > 1) for s in graph] == [
        ("Re:Zero", True, True),
        ({"@id": PARIS}, True, True),
        ({"@id": LYON}, False, False),
        ({"@id": LYON}, False, False),
    ]


def test_an_export_does_not_show_a_game_that_waits_for_a_recompute(export):
    play_round(game := make_game())
    game.delta, game.threshold = 1, 0.5
    game.save()
    enqueue(recompute_game, game.pk)
    assert {row["status"] for row in export(game)} == {"solved"}
