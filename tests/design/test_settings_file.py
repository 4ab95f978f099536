import re
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.forms import model_to_dict
from django.urls import reverse

from games.design.settings_file import (
    PRESETS,
    dump_settings,
    fields_by_key,
    in_sentences,
    load_settings,
    read_settings,
)
from tests.factories import GameFactory, make_game
from tests.kinds.crowd import make_kind, play
from tests.playing import play_round, verify

pytestmark = pytest.mark.django_db


def blank():
    return GameFactory(labels=[], state="draft")


def gwap_settings(game, *args):
    call_command("settings", game.slug, *args)
    game.refresh_from_db()


@pytest.mark.parametrize(
    ("preset", "kind", "labels", "agreeing", "controls"),
    [
        ("night-knights", "single", 6, 4, 2),
        ("land-cover", "single", 5, 3, 2),
        ("esp", "open", 0, 2, 0),
        ("link-validation", "candidates", 0, 3, 2),
    ],
)
def test_a_preset_sets_up_its_game(preset, kind, labels, agreeing, controls):
    gwap_settings(game := blank(), "--load", preset)
    found = game.kind_name, len(game.label_names), game.rule.agreeing, game.controls_per_round
    assert found == (kind, labels, agreeing, controls)
    assert preset in PRESETS


@pytest.mark.parametrize("steps", [{}, {"delta": 0.3, "threshold": 0.5, "answer_cap": 9}])
def test_saving_then_loading_gives_the_same_game(tmp_path, steps):
    text = 'Ünï "quoted" \\\r\nnext'
    game = GameFactory(kind_name="several", description=text, listed=False, **steps)
    game.labels.create(name="猫", description=text, position=7)
    other = GameFactory(labels=["dog"], state="draft", round_seconds=30)
    gwap_settings(game, "--save", tmp_path / "game.toml")
    gwap_settings(other, "--load", tmp_path / "game.toml")
    mine, theirs = model_to_dict(game), model_to_dict(other)
    assert {name for name in mine if mine[name] != theirs[name]} == {"id", "slug", "state"}
    labels = [list(g.labels.values_list("name", "description")) for g in (game, other)]
    assert labels[0] == labels[1]


def test_every_editable_setting_survives_the_file():
    values = {
        "name": "Other", "question": "Qué?", "kind_name": "open", "max_length": 9,
        "blocked_words": "a\r\nb", "description": "Why", "listed": False, "sign_in_required": True,
        "consent": "I agree.\r\n\r\nReally.", "show_leaderboards": False, "accent": "#00aa77",
        "shown_columns": ["city", "name"], "tile_url": "https://tiles.example/{z}/{x}/{y}.png",
        "tile_credit": "© Maps", "round_size": 9, "controls_per_round": 3, "round_seconds": 45,
        "certainty": 0.9, "reliability": "linear", "alpha": 1.5, "delta": 1 / 3, "threshold": 0.7,
        "decrement": 0.1, "promotion": "all", "answer_cap": 11, "min_seconds": 1.5,
        "show_place": True,
    }  # fmt: skip
    adaptive = values | {"kind_name": "single", "rule_name": "adaptive"}
    assert adaptive.keys() == model_to_dict(blank()).keys() - {"id", "slug", "state", "cover"}
    for given in (values, adaptive):
        other = blank()
        assert all(getattr(other, name) != value for name, value in values.items())
        load_settings(other, read_settings(dump_settings(GameFactory(**given)).encode()))
        other.refresh_from_db()
        assert {name: getattr(other, name) for name in given} == given


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"\nname = oops", "line 2"),
        (b"\xff\xfe", "UTF-8"),
        (b"#" * 1_000_001, "up to 1,000,000 bytes"),
        (b"roundsize = 3", "roundsize: There is no such setting"),
        (b'state = "open"', "state: There is no such"),
        (b'slug = "mine"', "slug: There is no such"),
        (b"round_size = 2.5", "round_size: Give a whole number"),
        (b"round_size = 99", "round_size: .* 50"),
        (b"alpha = nan", "alpha: "),
        (b'listed = "no"', "listed: Give true or false"),
        (b'kind = "essay"', "kind: Choose from .*single"),
        (b"agreeing = 0", "agreeing: Use 1"),
        (b"agreeing = 3\ndelta = 0.5", "agreeing: It sets delta"),
        (b'labels = "cat"', "labels: Give a list"),
        (b'labels = ["cat", " CAT"]', "Label 2, .* twice"),
        (b'labels = [{name = "cat", colour = 1}]', "label 1, colour: There is no such"),
        (b'kind = "open"\nrule = "adaptive"', "rule: .*Choose the paper rule"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_a_bad_file_is_refused_by_key_or_line(text, message):
    with pytest.raises(ValidationError) as refusal:
        load_settings(blank(), read_settings(text))
    assert re.search(message, " ".join(in_sentences(refusal.value)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('kind = "several"', "kind: It stays"),
        ("agreeing = 2", "Change the rule"),
        ('rule = "adaptive"', "rule: Answers were scored"),
        ('labels = ["cat", "fox"]', "would lose dog"),
        ("controls_per_round = 5", "controls_per_round: The game cannot be open"),
    ],
)
def test_a_played_game_is_guarded_and_left_as_it_was(tmp_path, text, message):
    play_round(game := make_game())
    before = dump_settings(game)
    (tmp_path / "new.toml").write_text(f'name = "New"\n{text}')
    with pytest.raises(CommandError, match=message):
        gwap_settings(game, "--load", tmp_path / "new.toml")
    game.refresh_from_db()
    assert dump_settings(game) == before


def test_a_played_game_takes_its_own_file_and_new_labels():
    play_round(game := make_game())
    keys = list(game.label_names)
    assert load_settings(game, read_settings(dump_settings(game).encode())) == []
    assert load_settings(game, read_settings(b'labels = ["Dog", "fox", "cat"]')) == ["labels"]
    game.refresh_from_db()
    assert [game.label_names[key] for key in keys] == ["cat", "Dog"]
    verify(game)


def test_no_label_joins_a_played_game_of_several(client):
    play(client, game := make_kind("several"))
    with pytest.raises(ValidationError, match="No label can be added"):
        load_settings(game, read_settings(b'labels = ["cat", "dog", "fox", "owl"]'))


def test_a_file_does_not_rescore_an_adaptive_game():
    play_round(game := make_game(rule_name="adaptive"))
    with pytest.raises(ValidationError, match="scored again"):
        load_settings(game, read_settings(b'labels = ["cat", "dog", "owl"]'))
    assert game.labels.count() == 2


@pytest.mark.parametrize("text", [b'blocked_words = "Cream"', b"max_length = 8"])
def test_a_controls_answer_cannot_be_shut_out(text):
    game = make_kind("open")
    with pytest.raises(ValidationError, match="could no longer give"):
        load_settings(game, read_settings(text))
    assert load_settings(game, read_settings(b'blocked_words = "cake"')) == ["blocked_words"]


def test_a_mistyped_preset_lists_the_presets():
    with pytest.raises(CommandError, match="night-knights"):
        gwap_settings(blank(), "--load", "knights")


def test_a_designer_downloads_and_loads_in_the_studio(client):
    game, user = blank(), User.objects.create(username="designer", is_staff=True)
    membership = game.memberships.create(user=user, role="designer")
    client.force_login(user)
    page = reverse("admin:game_settings_file", args=[game.pk])
    assert "Changed: " in client.post(page, {"preset": "night-knights"}, follow=True).text
    saved = client.get(f"{page}download/").content
    assert re.search(rb"agreeing = 4.*aurora", saved, re.DOTALL)

    def upload(text):
        return client.post(page, {"file": SimpleUploadedFile("a.toml", text)}, follow=True).text

    assert "Changed: agreeing." in upload(saved.replace(b"agreeing = 4", b"agreeing = 2"))
    assert "&lt;b&gt;: There is no such setting" in upload(b'"<b>" = 1')
    assert "would lose black" in client.post(page, {"preset": "land-cover"}).text
    assert "Choose either" in client.post(page).text
    membership.role = "reviewer"
    membership.save()
    assert {client.post(page).status_code, client.get(f"{page}download/").status_code} == {403}


def test_the_docs_name_every_key_and_their_example_loads():
    page = (Path(__file__).parents[2] / "docs/settings.md").read_text("utf-8")
    assert {*fields_by_key(), *PRESETS} <= set(re.findall(r"`([\w-]+)`", page))
    example = re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]
    assert "labels" in load_settings(blank(), read_settings(example.encode()))
