"""Truth cells and candidates, as people write them."""

import json

import pytest
from django.core.management import CommandError

from games.tasks.models import Task
from tests.imports.test_import import run

pytestmark = pytest.mark.django_db


@pytest.fixture
def table(tmp_path):
    def write(*rows):
        rows = [{"id": n, "text": "?", **row} for n, row in enumerate(rows)]
        (path := tmp_path / "rows.json").write_text(json.dumps(rows))
        return path

    return write


def known():
    return [t.game.kind.name(t.truth) for t in Task.objects.exclude(truth="").order_by("name")]


def test_several_labels_come_as_a_list_or_as_none(table):
    cells = [["cat", "dog"], [], "None", "dog;cat", "cat, dog", "(none)|cat", "['cat']", "|"]
    result = run(table(*({"truth": cell} for cell in cells)), "--kind=several")
    assert known() == ["cat | dog", "(none)", "(none)", "cat | dog"]
    assert len(result.rejected) == 4
    assert "Write | between labels" in result.rejected[0]


def test_a_label_can_be_called_none_or_hold_a_comma(table):
    source = table({"truth": "none"}, {"truth": "(none)"}, {"truth": "a, b|none"})
    run(source, "--kind=several", '--labels="a, b",none')
    assert known() == ["none", "(none)", "a, b | none"]


@pytest.mark.parametrize("name", ["a|b", "a;b", "(None)", "[a]"])
def test_a_name_that_a_cell_could_not_spell_is_refused(table, name):
    with pytest.raises(CommandError, match="cannot be one of several labels"):
        run(table({}), "--kind=several", f"--labels={name},c")


def test_candidates_are_unambiguous_and_take_a_boolean(table):
    source = table(
        {"candidates": "a", "truth": True},
        {"candidates": "a", "truth": False},
        {"candidates": "Zu\u0308rich|Zürich"},
        {"candidates": "a|(none)"},
    )
    result = run(source, "--kind=candidates")
    assert known() == ["a", "(none)"]
    assert Task.objects.get(name="2").candidates == ["Zürich"]
    assert "(none) cannot be a candidate" in result.rejected[0]
    assert "Every control here" not in result.out
    assert "by counting" not in result.out


def test_the_import_says_what_gives_controls_away(table):
    source = table({"candidates": "a", "truth": "yes"}, {"candidates": "a|b"})
    assert "plays no part" in run(source, "--dry-run").out
    out = run(source, "--kind=candidates").out
    assert "always answers Yes" in out
    assert "by counting" in out


def test_degrees_can_have_an_exponent(table):
    run(table({"lat": "4.55E+01", "lon": "9e-1"}))
    assert Task.objects.get().items == {"place": {"lat": 45.5, "lon": 0.9}}
