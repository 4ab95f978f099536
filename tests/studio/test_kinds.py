"""Every kind of question, through every page of the studio."""

import csv
import json
from typing import NamedTuple

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.urls import reverse

from games.audits.checks import audit_of
from games.catalog.models import Game
from games.design.labels import uses
from games.design.settings_file import PRESETS, read_settings
from games.inference.questions import QUESTIONS
from games.rounds.models import Card
from games.studio.game_pages import TABS
from games.tasks.adding import add_tasks
from games.tasks.models import Task
from tests.factories import GameFactory
from tests.playing import play_out, play_round, run_jobs, verify

pytestmark = pytest.mark.django_db


class Case(NamedTuple):
    labels: tuple
    candidates: list
    usual: str
    other: str


CASES = {
    "single": Case(("cat", "dog"), [], "cat", "dog"),
    "several": Case(("cat", "dog", "fox"), [], "cat | dog", "(none)"),
    "open": Case((), [], "tabby", "<b>lynx"),
    "candidates": Case((), ["Paris", "Rome", "Oslo"], "Rome", "(none)"),
}


def game_of(kind, tasks=5, **settings):
    case = CASES[kind]
    game = GameFactory(kind_name=kind, labels=case.labels, **settings)
    usual, other = (game.kind.read(name, case.candidates) for name in (case.usual, case.other))
    truths = enumerate([""] * tasks + [usual] * 4)
    add_tasks(
        game,
        [
            Task(name=f"t{n}", text="?", candidates=case.candidates, truth=truth)
            for n, truth in truths
        ],
    )
    game.refresh_from_db()
    return game, usual, other


def giving(answer):
    return lambda card: card.task.game.kind.given(card.task.truth or answer)


def url(name, *rows):
    return reverse(f"admin:{name}", args=[row.pk for row in rows])


def exported(game, what, folder):
    call_command("export", game.slug, what=what, out=str(path := folder / "out.csv"))
    return list(csv.DictReader(path.read_text().splitlines()))


def settings_of(client, game):
    """What the browser would send of the untouched page."""
    page = client.get(url("catalog_game_change", game)).context
    forms = [page["adminform"].form]
    for inline in page["inline_admin_formsets"]:
        forms += [inline.formset.management_form, *inline.formset]
    return {
        f.html_name: f.value()
        for form in forms
        for f in form
        if f.value() is not None and f.name != "cover"
    }


@pytest.mark.parametrize("kind", QUESTIONS)
@pytest.mark.slow
def test_every_page_works(kind, admin_client, tmp_path):
    case, (game, usual, other) = CASES[kind], game_of(kind)

    def send(address, answer=None, **form):
        form |= {"label": game.kind.given(answer)} if answer else {}
        page = admin_client.post(address, form, follow=True)
        assert page.status_code == 200
        return page

    def open_all():
        pages = [tab.address(game) for tab in TABS if not tab.needs]
        pages += [
            url(f"game_{name}", game)
            for name in ("evaluation", "change_rule", "preview_round", "label_controls")
        ]
        pages += [url("catalog_game_change", game), url("tasks_task_changelist")]
        pages += [url("tasks_task_change", task) for task in game.tasks.all()]
        pages += [url("rounds_round_change", round) for round in game.rounds.all()[:1]]
        for address in pages:
            admin_client.post(address) if address.endswith("dashboard/") else None
            run_jobs()
            assert admin_client.get(address, follow=True).status_code == 200, address

    open_all()
    for name in ("game_preview_round", "game_label_controls"):
        page = admin_client.get(url(name, game)).text
        assert 'name="label"' in page
        assert all(option in page for option in (*case.labels, *case.candidates))
    send(url("game_label_controls", game), other, task=(control := game.tasks.get(name="t4")).pk)
    assert game.tasks.get(name="t4").truth == other

    play_round(game, choose=giving(other))
    play_out(game, giving(usual))
    task = game.tasks.get(name="t0")
    assert task.label == usual
    page = admin_client.get(url("tasks_task_change", task))
    assert [step["said"] for step in page.context["steps"]][:2] == [case.other, case.usual]
    assert "<b>lynx" not in page.text

    check = send(url("game_audit", game)).context["check"]
    assert send(url("game_audit_check", game, check)).context["check"] == check  # no answer
    send(url("game_audit_check", game, check), other)
    for waiting in game.checks.filter(done=False):
        page = send(url("game_audit_check", game, waiting), usual)
    assert audit_of(game).overall == (3, 4)
    assert page.context["misses"] == [(check, case.usual, case.other, game.kind.given(other))]

    game.tasks.filter(pk=task.pk).update(flags=1)
    assert admin_client.get(url("game_review", game)).context["votes"][0][0] == case.usual
    send(url("game_decide_task", game, task), other)
    page = send(url("game_decide_task", game, control), usual)
    assert (page.context["present"], page.context["chosen"]) == (case.other, case.usual)
    change = send(url("game_correct", game, control), usual).context["change"]
    run_jobs()
    send(url("game_proposal", game, change), confirm="")
    run_jobs()
    assert game.tasks.get(name="t4").truth == usual
    verify(game)
    open_all()

    applies = "do not apply" not in admin_client.get(url("game_evaluation", game)).text
    assert applies == game.kind.one_of_a_list
    labels = exported(game, "labels", tmp_path)
    assert (labels[0]["label"], labels[4]["label"]) == (case.other, case.usual)
    assert {row["label"] for row in exported(game, "answers", tmp_path)} == {case.usual, case.other}
    assert ("Export links" in admin_client.get(url("game_exports", game)).text) == (not case.labels)


def test_links_rank_every_candidate(tmp_path):
    game, rome, _ = game_of("candidates", tasks=1)
    play_round(game, choose=giving("=Paris"))
    play_round(game, choose=giving("="))
    play_out(game, giving(rome))
    links = [(r["candidate"], r["rank"], r["chosen"]) for r in exported(game, "links", tmp_path)]
    assert links[:3] == [("Rome", "1", "true"), ("Paris", "2", "false"), ("Oslo", "3", "false")]
    assert links[3:6] == [("Rome", "1", "true"), ("Oslo", "2", "false"), ("Paris", "3", "false")]
    ranking = json.loads(exported(game, "labels", tmp_path)[0]["ranking"])
    assert [name for name, _ in ranking] == ["Rome", "(none)", "Paris", "Oslo"]
    with pytest.raises(CommandError, match="has no links"):
        exported(game_of("single")[0], "links", tmp_path)


def test_the_adaptive_rule_is_refused_with_the_reason(admin_client):
    game = game_of("open")[0]
    form = settings_of(admin_client, game) | {"rule_name": "adaptive"}
    for address in (url("catalog_game_change", game), url("game_change_rule", game)):
        assert "Choose the paper rule" in admin_client.post(address, form).text


def test_the_kind_changes_only_until_there_are_tasks(admin_client):
    for game, kind in [(GameFactory(state="draft"), "open"), (game_of("single")[0], "single")]:
        form = settings_of(admin_client, game) | {"kind_name": "open"}
        assert admin_client.post(url("catalog_game_change", game), form).status_code == 302
        assert Game.objects.get(pk=game.pk).kind_name == kind


def test_several_labels_are_fixed_once_play_begins(admin_client):
    game, usual, _ = game_of("several")

    def save(changes):
        form = settings_of(admin_client, game) | changes
        return admin_client.post(url("catalog_game_change", game), form).text

    assert "some tasks have that label" in save({"labels-1-DELETE": "on"})
    play_round(game, choose=giving(usual))
    assert "play has begun" in save({"labels-2-DELETE": "on"})
    assert "play has begun" in save({"labels-TOTAL_FORMS": 4, "labels-3-name": "owl"})
    assert game.labels.count() == 3


def test_the_truth_is_not_among_the_columns_to_show(admin_client):
    game = game_of("single")[0]
    Game.objects.filter(pk=game.pk).update(columns=["city", "gold"], hidden_columns=["gold"])
    for column, status in [("gold", 200), ("city", 302)]:
        form = settings_of(admin_client, game) | {"shown_columns": [column]}
        assert admin_client.post(url("catalog_game_change", game), form).status_code == status
    assert Game.objects.get(pk=game.pk).shown_columns == ["city"]


def add(client, **form):
    return client.post(url("catalog_game_add"), {"name": "Mine", "question": "Which?", **form})


@pytest.mark.parametrize(("kind", "labels"), [("several", ["cat"]), ("open", [])])
def test_a_new_game_takes_labels_only_if_its_kind_uses_them(admin_client, kind, labels):
    add(admin_client, kind_name=kind, label_lines="cat")
    game = Game.objects.get()
    assert (game.kind_name, list(game.label_names.values())) == (kind, labels)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_new_game_starts_from_a_preset(admin_client, preset):
    add(admin_client, start=preset)
    game, settings = Game.objects.get(name="Mine"), read_settings(preset)
    assert {name: getattr(game, name) for name in settings.values} == settings.values
    assert list(game.label_names.values()) == settings.labels


def test_a_new_game_starts_from_a_file_or_says_what_is_wrong_with_it(admin_client):
    def start(text):
        return add(admin_client, start="file", settings_file=SimpleUploadedFile("g.toml", text))

    assert "Choose a file" in add(admin_client, start="file").text
    assert "not a TOML file" in start(b"= =").text
    assert "Choose the paper rule" in start(b'kind = "open"\nrule = "adaptive"').text
    start(b'name = "Theirs"\nkind = "open"\nmax_length = 9')
    assert list(Game.objects.values_list("name", "max_length")) == [("Mine", 9)]


@pytest.mark.parametrize(
    ("model", "tab"),
    [("tasks_task", "Tasks"), ("rounds_round", "Rounds"), ("players_participant", "Players")],
)
def test_a_list_marks_its_tab(admin_client, model, tab):
    page = admin_client.get(url(f"{model}_changelist"), {"game": game_of("single")[0].pk})
    assert f'aria-current="page">{tab}</a>' in page.text.split('class="tabs"')[1].split("</nav>")[0]


def test_the_labels_export_has_a_places_coordinates(tmp_path):
    game = game_of("single")[0]
    assert "lat" not in exported(game, "labels", tmp_path)[0]
    add_tasks(game, [Task(name="a", items={"place": {"lat": -33.5, "lon": 9.25}})])
    add_tasks(game, [Task(name="b", text="?")])
    rows = exported(game, "labels", tmp_path)
    assert [(row["lat"], row["lon"]) for row in rows[:2]] == [("-33.5", "9.25"), ("", "")]


def test_no_page_lets_one_of_several_labels_hold_a_separator(admin_client):
    refusal = "cannot be one of several labels"
    assert refusal in add(admin_client, kind_name="several", label_lines="a|b").text
    file = SimpleUploadedFile("g.toml", b'kind = "several"\nlabels = ["a;b"]')
    assert refusal in add(admin_client, start="file", settings_file=file).text
    for game, change in [
        (game_of("several")[0], {"labels-0-name": "a|b"}),
        (GameFactory(state="draft", labels=["a|b", "c"]), {"kind_name": "several"}),
    ]:
        form = settings_of(admin_client, game) | change
        assert refusal in admin_client.post(url("catalog_game_change", game), form).text


@pytest.mark.parametrize("given", [False, True])
def test_all_answers_are_searched_for_a_label_only_outside_the_lock(
    admin_client, given, monkeypatch
):
    game, usual, _ = game_of("single")
    fox = game.labels.create(name="fox", position=2)
    play_round(game, choose=giving(fox.key if given else usual))
    game.tasks.filter(truth="").update(label="")  # so that only the answers have it
    form = settings_of(admin_client, game) | {"labels-2-DELETE": "on"}
    searched_in_lock = []

    def watched(game, label, rows, *field):
        if rows.model is Card and rows.exists():  # The search of later rounds finds no rows.
            searched_in_lock.append(connection.in_atomic_block)
        return uses(game, label, rows, *field)

    monkeypatch.setattr(f"{uses.__module__}.uses", watched)
    admin_client.post(url("catalog_game_change", game), form)
    assert searched_in_lock == [False]
    assert game.labels.filter(name="fox").exists() == given


def test_a_label_joins_a_played_adaptive_game_only_once_confirmed(admin_client, tmp_path):
    game, usual, _ = game_of("single", rule_name="adaptive")
    play_round(game, choose=giving(usual))
    (table := tmp_path / "more.csv").write_text("id,text\nnew,?\n")
    with pytest.raises(CommandError, match="scored again"):
        call_command("import", game.slug, table, labels="owl")
    address = url("catalog_game_change", game)
    form = settings_of(admin_client, game) | {"labels-TOTAL_FORMS": 3, "labels-2-name": "owl"}
    page = admin_client.post(address, form).text
    assert "To go on, tick" in page
    assert 'name="rescore"' in page
    assert game.labels.count() == 2
    admin_client.post(address, form | {"rescore": "on"})
    assert game.labels.count() == 3
    run_jobs()
    verify(game)


@pytest.mark.parametrize("kind", QUESTIONS)
def test_an_upload_offers_labels_only_where_they_play_a_part(admin_client, kind):
    game = game_of(kind)[0]
    file = SimpleUploadedFile("more.csv", b"id,text,candidates\nnew,?,a|b\n")
    address = admin_client.post(url("game_imports", game), {"file": file}).url
    run_jobs()
    page = admin_client.get(address)
    assert ("Labels to add" in page.text) == bool(CASES[kind].labels)
    assert 'rel="icon"' in page.text
    form = {field.name: field.value() or "" for field in page.context["form"]}
    admin_client.post(address, form | {"action": "import"})
    run_jobs()
    assert game.tasks.filter(name="new").exists()
