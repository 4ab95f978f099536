import numpy as np
import pytest
from arro3.core import Array, Table
from arro3.io import write_parquet

from games.evaluation.columns import Reading
from games.evaluation.log import read_labels, read_log
from games.tables.errors import SourceError
from games.tables.limits import MAX_ROWS
from tests.evaluation.test_replay import write


@pytest.fixture
def table(tmp_path):
    return lambda header, *rows, name="log.csv": write(tmp_path / name, header, rows)


@pytest.fixture
def log_of(table):
    """A log in which each cell is another task's answer."""

    def read(*cells, real=()):
        rows = [(task, "w", cell) for task, cell in enumerate(cells)]
        return read_log(table("task,worker,label", *rows), labels=real)

    return read


def labels(log):
    return [answer.label for answer in log.answers]


@pytest.mark.parametrize(
    "header",
    [
        "HITId,WorkerId,Answer.category.label,Input.label",
        "INPUT:image,ASSIGNMENT:worker_id,OUTPUT:result,ASSIGNMENT:task_id",
        "ASSIGNMENT:task_id,ASSIGNMENT:worker_id,OUTPUT:result,INPUT:left,INPUT:right",
        "id,annotator,sentiment,annotation_id,text",
        "task,annotator,label",
        "task,worker,label,id,WorkerId",
    ],
)
def test_other_tools_columns_are_known(table, header):
    rest = ["x"] * (header.count(",") - 2)
    assert read_log(table(header, ["t", "w", "fox", *rest])).answers == [("t", "w", "fox")]


@pytest.mark.parametrize(
    ("header", "columns", "message"),
    [
        ("HITId,WorkerId,Answer.a,Answer.b", {}, "'answer.a', 'answer.b'.*--label-column"),
        ("id,annotator,label,choice", {}, "'label', 'choice'.*--label-column"),
        ("id,worker,label,note", {}, "no column 'task'.*'note'.*--task-column"),
        ("task,worker,label,note", {"label": "Said"}, "no column 'Said'"),
        ("task,worker,label,note", {"label": "worker"}, "'worker' .* two roles"),
    ],
)
def test_a_column_that_is_in_doubt_is_asked_for(table, header, columns, message):
    with pytest.raises(SourceError, match=message):
        read_log(table(header, "1234"), Reading(columns))


@pytest.mark.parametrize(
    "header", ["Item,Said", "id,truth", "HITId,gold", "INPUT:image,GOLDEN:result", "item,label"]
)
def test_known_labels_have_the_logs_columns_or_usual_ones(table, header):
    reading = Reading({"task": "item", "label": "said"})
    log = read_log(table("item,worker,said", ("t", "w", "fox")), reading)
    assert read_labels(table(header, ("t", "Fox"), name="known.csv"), log) == {"t": "fox"}


@pytest.mark.parametrize(
    ("cells", "label"),
    [
        (["RED FOX", "red  fox", "Red fox", "Red fox"], "Red fox"),
        (["cafe\u0301", "caf\xe9", "caf\xe9"], "caf\xe9"),
        (["1.0", "1", "[1]"], "1"),
        (['["good"]', "['good']", "good", '{"choices": ["Good"]}', "good"], "good"),
        (['["b", "a"]', '{"choices": ["a", "b"]}'], "a + b"),
        (['[{"taxonomy": [["Bird", "Heron"]]}]'], "Bird > Heron"),
        (["[unclear]"], "[unclear]"),
        (['["=1+1"]'], "'=1+1"),
    ],
)
def test_spellings_of_one_label_become_its_commonest(log_of, cells, label):
    assert labels(log_of(*cells, "[]")) == [label] * len(cells)


@pytest.mark.parametrize("pair", [("travel", "travel."), ("1.1", "1.10"), ("a b", "a_b")])
def test_lookalikes_stop_the_replay_until_the_real_labels_are_named(log_of, table, pair):
    with pytest.raises(SourceError, match="only by punctuation or number format"):
        log_of(*pair)
    with pytest.raises(SourceError, match=r"known\.csv.*only by punctuation"):
        read_labels(table("task,label", (0, pair[1]), name="known.csv"), log_of(pair[0]))
    assert labels(log_of(*pair, real=pair[:1])) == [pair[0]] * 2
    assert labels(log_of(*pair, real=pair)) == list(pair)


def test_a_spelling_like_two_real_labels_is_refused_and_one_like_none_is_left_out(log_of):
    with pytest.raises(SourceError, match=r"'yes!' .* 'yes' or 'yes\?'"):
        log_of("yes!", real=["yes", "yes?"])
    log = log_of("YES", "maybe", real=["Yes", "No"])
    assert labels(log) == ["Yes"]
    assert "lacks 'maybe'" in log.notes[0]


def test_known_labels_are_matched_too_and_na_is_one_only_if_it_was_answered(log_of, table):
    known = table("task,label", (0, "1.0"), (1, '["B"]'), (2, "NA"), name="known.csv")
    assert read_labels(known, log_of("1", "b", "b")) == {"0": "1", "1": "b"}
    assert read_labels(known, log_of("1", "b", "na"))["2"] == "na"


def test_tolokas_golden_column_gives_the_controls(table):
    header = "INPUT:url,ASSIGNMENT:worker_id,OUTPUT:kind,GOLDEN:kind"
    log = read_log(table(header, ("1", "w", "fox", ""), ("2", "w", "fox", "cat")))
    assert log.controls == {"2": "cat"}


def test_controls_that_are_only_marked_get_the_commonest_answer(table):
    rows = [
        *[("expert", worker, label, "true", 1) for worker, label in ("ua", "vb", "wb")],
        ("promoted", "u", "a", "false", 1),
        ("promoted", "v", "a", "true", 1),
    ]
    log = read_log(table("task,worker,label,control,reliability", *rows))
    assert log.controls == {"expert": "b"}
    assert "most players" in log.notes[0]


def test_an_export_of_labels_gives_only_its_experts_labels_as_controls(log_of, table):
    path = table("task,label,decided_by", (0, "a", "expert"), (1, "b", "players"), name="l.csv")
    assert read_labels(path, log_of("a", "b"), experts_only=True) == {"0": "a"}
    assert read_labels(path, log_of("a", "b")) == {"0": "a", "1": "b"}


def test_a_log_is_refused_only_at_ten_times_the_rows_of_an_import(tmp_path):
    tasks = Array(np.zeros(10 * MAX_ROWS + 1, "i1"))
    write_parquet(Table.from_pydict({"task": tasks}), path := tmp_path / "log.parquet")
    with pytest.raises(SourceError, match="more than 20,000,000 rows"):
        read_log(path)
