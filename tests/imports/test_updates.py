"""A sheet that is sent again, with known answers filled in or other cells changed."""

import pytest
from django.core.management import CommandError

from games.aggregation.decisions import decide
from games.catalog.models import Game
from games.inference.decisions import Verb
from games.rounds.dealing import deal_round
from games.tasks.models import Task
from tests.factories import PlayerFactory, make_game
from tests.imports.importing import controls, run, truths
from tests.playing import answer, play_round, verify

pytestmark = pytest.mark.django_db

FIRST = "id,text,truth,site\n1,a,cat,x\n2,a,cat,x\n3,a,,x\n4,a,dog,x\n5,a,DOG,x\n"
SECOND = "id,text,truth,site\n1,b,cat,x\n2,a,dog,x\n3,a,cat,x\n4,a,dog,y\n5,a,dog,x\n"


def stored():
    return list(Task.objects.order_by("pk").values())


def test_changes_are_listed_and_made_only_when_asked(table):
    run(table(FIRST))
    before = stored()
    result = run(table(SECOND))
    causes = [
        "different text",
        "from 'cat' to 'dog'",
        "from empty to 'cat'",
        "site from 'x' to 'y'",
    ]
    for line, cause in zip(result.rejected, causes, strict=True):
        assert cause in line
    assert "3 rows would update" in result.out
    assert "with --update" in result.out
    assert "It becomes a control." in run(table(SECOND), "--update", "--dry-run").out
    assert stored() == before

    result = run(table(SECOND), "--update")
    assert "Updated 3 tasks, making 1 new control." in result.out
    assert truths() == {"1": "cat", "2": "dog", "3": "cat", "4": "dog", "5": "dog"}
    assert Task.objects.get(name="4").data == {"truth": "dog", "site": "y"}
    assert Task.objects.get(name="1").text == "a"
    assert "Skipped 4 " in run(table(SECOND)).out
    verify(Game.objects.get())


def test_the_way_on_is_given_when_every_row_would_change(table):
    run(table("id,text\n1,a\n"))
    with pytest.raises(CommandError, match="--update"):
        run(table("id,text,site\n1,a,x\n"))
    run(table("id,text,site\n1,a,x\n"), "--update")
    assert Game.objects.get().columns == ["site"]


def test_a_column_that_was_passed_over_can_give_the_known_answers_later(table):
    source = table("id,text,species\n1,a,cat\n2,b,dog\n3,c,\n")
    run(source)
    with pytest.raises(CommandError, match=r"known answers for 2 tasks.*--update"):
        run(source, "--truth-column=species")
    run(source, "--truth-column=species", "--update")
    assert truths() == {"1": "cat", "2": "dog", "3": ""}
    assert Game.objects.get().hides("species")


def test_a_sheet_without_the_answers_takes_no_control_away(table):
    run(table(FIRST))
    before = stored()
    for sheet in "id,text\n1,a\n", "id,text,truth\n1,a,\n":
        assert "Skipped 1 " in run(table(sheet), "--update").out
    assert stored() == before


def test_filled_answers_make_as_many_controls_as_are_asked_for(table):
    run(table("id,text\n" + "".join(f"{n},a\n" for n in range(6))))
    sheet = table("id,text,truth\n" + "".join(f"{n},a,cat\n" for n in range(6)))
    for options in ["--controls=2"], []:
        run(sheet, "--update", *options)
        assert controls() == {"cat": 2}


def test_a_control_that_is_mended_to_a_label_with_enough_controls_is_opened(table):
    run(table("id,text,truth\n1,a,cat\n2,b,dog\n"), "--controls=1")
    run(table("id,text,truth\n1,a,cat\n2,b,cat\n"), "--controls=1", "--update")
    assert truths() == {"1": "cat", "2": ""}


def test_an_answer_that_is_no_label_changes_nothing(table):
    run(table(FIRST))
    before = stored()
    result = run(table("id,text,truth,site\n3,a,bird,y\n4,a,dog,x\n"), "--update")
    assert "'bird' is not one of the labels" in result.rejected[0]
    assert stored() == before


def test_a_table_of_ids_and_answers_needs_no_items(table, folder):
    run(folder("1.png", "2.png"), "--labels=cat,dog")
    result = run(table("id,truth\n1.png,cat\n3.png,dog\n"), "--update")
    assert truths() == {"1.png": "cat", "2.png": ""}
    assert "no task with this id" in result.rejected[0]
    for other in "id,truth\n7,cat\n", "id,sentence,truth\n2.png,Purrs,cat\n":
        with pytest.raises(CommandError, match="no column 'text' or 'image'"):
            run(table(other), "--update")


def sheet_of(tasks, label):
    return "id,text,truth\n" + "".join(f"{t.name},{t.text},{label(t)}\n" for t in tasks)


@pytest.mark.parametrize("rule", ["paper", "adaptive"])
def test_tasks_that_were_played_become_controls_and_the_game_stays_whole(table, rule):
    game = make_game(tasks=12, controls=8, slug="pets", rule_name=rule)
    while not game.tasks.filter(truth="", status="solved").exists():
        play_round(game)
    held = deal_round(game, PlayerFactory())
    tasks = list(game.tasks.filter(truth="").order_by("-answers")[:10])
    decide(tasks[-1], Verb.WITHDRAW)
    result = run(table(sheet_of(tasks, lambda task: task.text.split()[0])), "--update")
    assert "making 10 new controls" in result.out
    assert "Players have met" in result.out
    game.refresh_from_db()
    assert (game.tasks_total, game.tasks.filter(pool__startswith="expert").count()) == (2, 17)
    verify(game)
    answer(held)
    play_round(game)
    verify(game)


def test_a_control_that_players_have_met_is_corrected_only_in_the_admin(table):
    game = make_game(slug="pets")
    met = play_round(game).cards.filter(control=True).first().task
    other = "dog" if met.text.startswith("cat") else "cat"
    with pytest.raises(CommandError, match="Nothing"):
        run(table(sheet_of([met], lambda _: other)), "--update")
    assert truths()[met.name] != other


def test_new_answers_are_not_used_up_by_a_run_that_forgets_their_column(table):
    run(table("id,text,species\n1,a,cat\n2,b,\n"), "--truth-column=species")
    sheet = table("id,text,species\n1,a,cat\n2,b,cat\n")
    assert "choose it again with --truth-column" in run(sheet, "--update").out
    run(sheet, "--update", "--truth-column=species")
    assert controls() == {"cat": 2}


def test_known_answers_that_make_no_control_are_counted_in_a_note(table):
    run(table(FIRST), "--controls=1")
    assert "Known answers stay unused for 2 tasks" in run(table(FIRST), "--update").out


def test_an_update_that_was_stopped_is_completed_by_the_next_run(table, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    run(table("id,text,truth\n1,a,\n"), "--labels=cat,dog")
    sheet = table("id,text,truth\n1,a,cat\n")
    with monkeypatch.context() as patch:
        patch.setattr("games.imports.storing.update_columns", stop)
        with pytest.raises(CommandError, match="Stopped"):
            run(sheet, "--update")
    run(sheet, "--update")
    assert (truths(), Task.objects.get().data) == ({"1": "cat"}, {"truth": "cat"})
