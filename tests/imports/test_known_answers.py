"""Truth cells and candidates, as people write them."""

import json

import pytest
from django.core.management import CommandError

from games.tasks.models import Task
from tests.imports.importing import controls, run, truths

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


@pytest.mark.parametrize("missing", ["NA", "#N/A", "NaN", "NULL"])
def test_a_missing_value_is_no_label_unless_it_is_named_as_one(table, missing):
    source = table({"truth": "cat"}, {"truth": missing})
    assert f"{missing} was read as none, which leaves 1 row open" in run(source).out
    assert truths() == {"0": "cat", "1": ""}
    run(source, f"--labels={missing}", "--update")
    assert truths() == {"0": "cat", "1": missing}


def test_a_list_of_one_label_is_that_label(table):
    cells = [["cat"], "['dog']", [7], [], ["cat", "dog"], "cat|dog"]
    result = run(source := table(*({"truth": cell} for cell in cells)))
    assert truths() == {"0": "cat", "1": "dog", "2": "7", "3": ""}
    assert ["several" in line for line in result.rejected] == [True, True]
    assert "Skipped 4 " in run(source).out


@pytest.mark.parametrize("pair", [("travel", "travel."), ("1", "1.0"), ("red fox", "Red_Fox")])
def test_spellings_that_may_be_one_label_stop_the_import_until_the_labels_are_named(table, pair):
    source = table(*({"truth": cell} for cell in pair))
    with pytest.raises(CommandError, match=r"punctuation or number format.*--labels"):
        run(source)
    run(source, f"--labels={pair[0]}", slug="one")
    run(source, f"--labels={','.join(pair)}", slug="two")
    assert (controls("one"), controls("two")) == ({pair[0]: 2}, dict.fromkeys(pair, 1))


def test_signs_tell_labels_apart(table):
    run(table(*({"truth": cell} for cell in ["A", "A+", "A-", "1", "-1"])))
    assert len(controls()) == 5


@pytest.mark.parametrize(("labels", "last"), [("0,1", ""), ("0,1,-1", "-1")])
def test_minus_one_is_a_label_only_if_it_is_named_as_one(table, labels, last):
    source = table(*({"truth": n} for n in (0, 1, -1)))
    with pytest.raises(CommandError, match="-1 often means no label"):
        run(source)
    run(source, f"--labels={labels}")
    assert truths() == {"0": "0", "1": "1", "2": last}
