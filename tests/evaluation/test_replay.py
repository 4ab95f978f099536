import csv
import json
import os
import subprocess
import sys
from io import StringIO
from random import Random

import pytest
from django.core.management import CommandError, call_command
from openpyxl import Workbook

from games.evaluation.crowd import SimulatedCrowd
from games.evaluation.log import Answer, read_labels, read_log
from games.evaluation.replay import replay
from games.inference.rules import RULES

LABELS = ("a", "b", "c")
rules = pytest.mark.parametrize("rule", RULES)


def recorded():
    rng, crowd = Random(0), SimulatedCrowd(LABELS)
    items = {f"t{n}": item for n, item in enumerate(crowd.items(0, 120, rng))}
    people = {f"w{n}": crowd.person(rng) for n in range(25)}
    log = [
        Answer(task, worker, people[worker].answer(item, LABELS, rng))
        for task, item in items.items()
        for worker in rng.sample(list(people), 12)
    ]
    return log, {task: item.truth for task, item in items.items()}


LOG, TRUTH = recorded()
CONTROLS = dict(list(TRUTH.items())[:20])


def write(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


def read(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def run(*args):
    call_command("replay", *map(str, args), stdout=(out := StringIO()))
    return out.getvalue()


@pytest.fixture
def log(tmp_path):
    return write(tmp_path / "answers.csv", "task,worker,label", LOG)


@pytest.fixture
def truth(tmp_path):
    return write(tmp_path / "truth.csv", "task,label", TRUTH.items())


@rules
def test_only_recorded_answers_are_used_once_each_and_no_others_matter(rule):
    rule = RULES[rule](labels=LABELS)
    results = replay(rule, LOG, CONTROLS, 1)
    used = {Answer(*row[:3]) for row in results.answers}
    assert len(used) == len(results.answers)
    assert used < set(LOG)
    changed = [answer if answer in used else answer._replace(label="c") for answer in LOG]
    assert replay(rule, changed[::-1], CONTROLS, 1) == results
    assert replay(rule, LOG, CONTROLS, 2) != results


def test_a_worker_gets_a_round_for_every_four_recorded_answers():
    log = [Answer(f"t{n}", "w", LABELS[n % 2]) for n in range(9)]
    results = replay(RULES["paper"](labels=LABELS, round_size=1, controls_per_round=0), log, {}, 0)
    assert len(results.answers) == 3
    assert sum(bool(row.label) for row in results.labels) == 3  # guesses: none is solved
    assert {row.status for row in results.labels} == {"open"}


@rules
def test_the_files_do_not_depend_on_the_hash_seed(rule, log, truth, tmp_path):
    for seed in "12":
        command = ["replay", log, "--truth", truth, "--rule", rule, "--out", tmp_path / seed]
        subprocess.run(
            [sys.executable, "-m", "django", *command],
            env=os.environ | {"PYTHONHASHSEED": seed},
            check=True,
            capture_output=True,
        )
    for name in ("labels.csv", "answers.csv"):
        assert read(tmp_path / "1" / name) == read(tmp_path / "2" / name)


def test_the_truth_alone_lends_some_controls_and_the_rest_measures_accuracy(log, truth, tmp_path):
    text = run(log, "--truth", truth, "--rule", "adaptive", "--out", tmp_path / "out")
    rows = [row for row in read(tmp_path / "out/labels.csv") if row["status"] != "control"]
    right = sum(row["label"] == TRUTH[row["task"]] for row in rows)
    assert f"Accuracy: {right / 108:.1%} of 108 tasks" in text
    assert right > 90
    assert all(0 < float(row["confidence"]) < 1 for row in rows)
    assert "Table 2" in text


def test_with_no_controls_every_round_has_full_weight(log, tmp_path):
    assert "No task was an expert control" in run(log, "--agreeing", 2, "--out", tmp_path / "out")
    assert {row["reliability"] for row in read(tmp_path / "out/answers.csv")} == {"1.0"}
    assert min(int(row["answers"]) for row in read(tmp_path / "out/labels.csv")) == 2


def test_a_tables_cells_come_back_as_they_were(tmp_path):
    rows = [(task, worker, label) for task, label in [("-x", "="), ("007", "<")] for worker in "@v"]
    run(write(tmp_path / "log.csv", "task,worker,label", rows), "--out", tmp_path)
    assert {tuple(row.values())[:3] for row in read(tmp_path / "answers.csv")} == set(rows)


def test_another_tools_text_does_not_become_a_formula(tmp_path):
    runs = [{"task_id": 1, "user_id": n, "info": info} for n, info in enumerate(["=1+1", "no"], 1)]
    (path := tmp_path / "runs.json").write_text(json.dumps(runs))
    log = read_log(path)
    assert [answer.label for answer in log.answers] == ["'=1+1", "no"]
    known = write(tmp_path / "known.csv", "task,label", [(1, "=1+1")])
    assert read_labels(known, log) == {"1": "'=1+1"}


def test_an_untidy_log_reads_like_a_clean_one(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("Results\nWorker;Task;Label;round\nw;1;Cat;1\n\nw;1;Dog;2\nv;1;;3\n")
    assert (log := read_log(path)).answers == [("1", "w", "Cat")]
    known = write(tmp_path / "known.csv", "Task,Label", [(1, "CAT"), (2, "dog")])
    assert read_labels(known, log) == {"1": "Cat"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task,label\n1,a", "no column 'worker'"),
        ("task,worker,label\n1,,a", "Line 2 .* no worker"),
        ("task,worker,label\n1,w,a\n2,w,b,c", "line 3"),
        ("task,worker,label", "no answer"),
        ("task,worker,label\n1,w,a", "2 to 200 labels"),
    ],
)
def test_a_log_that_cannot_be_used_is_refused(text, message, log):
    log.write_text(text)
    with pytest.raises(CommandError, match=message):
        run(log)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("t1", "a"), ("t1", "b")], "both 'a' and 'b'"),
        ([("x", "a")], "none of the log's tasks"),
        ([("t1", "0")], "none of the log's labels"),
        (TRUTH.items(), "as --truth instead"),
    ],
)
def test_controls_that_do_not_fit_the_log_are_refused(rows, message, log, tmp_path):
    with pytest.raises(CommandError, match=message):
        run(log, "--controls", write(tmp_path / "controls.csv", "task,label", rows))


@pytest.mark.parametrize(
    "flags",
    ["--alpha=-1", "--agreeing=0", "--certainty=0.9", "--controls-per-round=6", "--header-row=-1"],
)
def test_a_setting_that_cannot_work_is_named(flags, log):
    with pytest.raises(CommandError, match=flags.split("=")[0]):
        run(log, flags)


def test_options_name_the_sheets_rows_and_columns_of_each_file(log, truth, tmp_path):
    book = Workbook()
    for name, rows in (
        ("Notes", [("task", "worker", "label"), ("an", "example", "row")]),
        ("Crowd", [("task", "worker", "label"), ("Item", "Who", "Said"), *LOG]),
        ("Gold", [(label.upper(), task) for task, label in TRUTH.items()]),
    ):
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
    book.save(path := tmp_path / "study.xlsx")
    text = run(
        *(path, "--sheet=Crowd", "--header-row=2"),
        *("--task-column=ITEM", "--worker-column=Who", "--label-column=Said"),
        *("--truth", path, "--known-sheet=Gold", "--known-header-row=0"),
        *("--known-task-column=column 2", "--known-label-column=column 1"),
    )
    note, rest = text.split("\n", 1)
    assert "'item', 'who', 'said'" in note
    assert rest == run(log, "--truth", truth)


def test_the_real_labels_settle_what_is_ambiguous(tmp_path):
    rows = [(n, worker, label) for n, label in enumerate(["да", "нет", "нет."]) for worker in "uvw"]
    path = write(tmp_path / "log.csv", "task,worker,label", rows)
    path.write_bytes(path.read_text().encode("cp1251"))
    with pytest.raises(CommandError, match=r"'нет' and 'нет\.'.*--labels"):
        run(path, "--encoding=cp1251")
    assert "9 answers to 3 tasks, with 2 labels" in run(
        path, "--encoding=cp1251", "--labels=да,нет"
    )


def test_the_logs_own_controls_come_after_a_file_and_before_a_sample(log, truth, tmp_path):
    rows = [(*answer, CONTROLS.get(answer.task, "")) for answer in LOG]
    own = write(tmp_path / "own.csv", "task,worker,label,expert_label", rows)
    controls = write(tmp_path / "controls.csv", "task,label", CONTROLS.items())
    expected = run(log, "--truth", truth, "--controls", controls)
    assert run(own, "--truth", truth).replace(", as in the log", "") == expected
    write(controls, "task,label", list(TRUTH.items())[:30])
    assert "30 tasks were expert controls." in run(own, "--controls", controls)
    assert "No task was an expert control" in run(own, "--controls-per-round=0")


def test_a_log_that_knows_every_label_is_its_own_truth(log, truth, tmp_path):
    rows = [(*answer, TRUTH[answer.task]) for answer in LOG]
    own = write(tmp_path / "own.csv", "task,worker,label,expert_label", rows)
    assert run(own) == run(log, "--truth", truth)


def test_the_log_is_never_written_over(log):
    with pytest.raises(CommandError, match="would replace"):
        run(log, "--out", log.parent)
    assert read_log(log).answers == LOG
