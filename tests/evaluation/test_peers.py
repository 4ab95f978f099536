import csv
import json

import pytest

from games.evaluation.log import read_log
from games.tables.errors import SourceError


def answers_in(path, question=None):
    return read_log(path, question=question).answers


@pytest.fixture
def saved(tmp_path):
    def save(records):
        (path := tmp_path / "export.json").write_text(json.dumps(records))
        return path

    return save


@pytest.fixture
def classifications(tmp_path):
    def save(*rows):
        with (path := tmp_path / "export.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["user_name", "workflow_id", "annotations", "subject_ids"])
            writer.writerows([user, flow, json.dumps(steps), 7] for user, flow, steps in rows)
        return path

    return save


def run(info, user=1, address=None):
    return {"task_id": 7, "user_id": user, "user_ip": address, "info": info}


def annotation(worker, *choices, **more):
    result = [{"from_name": "kind", "value": {"choices": list(choices)}}]
    return {"completed_by": worker, "result": result, **more}


def test_a_real_zooniverse_export_lists_its_questions_and_reads_one(shared_data):
    path = shared_data / "peers" / "zooniverse-classifications.csv"
    with pytest.raises(SourceError, match=r"(?s)--question.*T0.*lightcurve.*T1.*cross-hair"):
        answers_in(path)
    assert answers_in(path, "t0")[:2] == [
        ("96588114", "anonymous 1", "Yes"),
        ("96588105", "anonymous 1", "No"),
    ]


def test_a_real_label_studio_export_is_read(shared_data):
    path = shared_data / "peers" / "label-studio-export.json"
    assert answers_in(path) == [("6141", "14", "Positive")]


def test_a_real_pybossa_export_is_read_without_its_timings(shared_data):
    path = shared_data / "peers" / "pybossa-task-runs.json"
    answers = answers_in(path)
    assert (len(answers), answers[0]) == (1417, ("29769", "1", "pad"))  # Five are repeats.
    assert answers == answers_in(path, "selection")


def test_workflows_do_not_share_a_question(classifications):
    step = [{"task": "T0", "value": "Yes"}]
    path = classifications(("a", 1, step), ("b", 2, step))
    with pytest.raises(SourceError, match=r"(?s)more than one.*1\.T0.*2\.T0"):
        answers_in(path, "T0")
    assert answers_in(path, "2.T0") == [("7", "b", "Yes")]


def test_surveys_and_combined_screens_are_read_and_drawings_are_not(classifications):
    survey = {"task": "T1", "value": [{"choice": "ZEBRA"}, {"choice": "GNU"}]}
    drawing = {"task": "T2", "value": [{"x": 1, "y": 2}]}
    path = classifications(("a", 1, [{"task": "T0", "value": [survey, drawing]}]))
    assert answers_in(path) == [("7", "a", "GNU + ZEBRA")]


def test_cancelled_annotations_drafts_and_predictions_are_not_answers(saved):
    annotations = [annotation(1, "cat"), annotation(2, "dog", was_cancelled=True)]
    others = [annotation(3, "dog")]
    path = saved([{"id": 7, "annotations": annotations, "drafts": others, "predictions": others}])
    assert answers_in(path) == [("7", "1", "cat")]


def test_addresses_give_way_to_stand_ins_that_keep_workers_apart(saved):
    guests = [run({"pet": "cat", "by": ip}, None, ip) for ip in ("192.0.2.1", "2001:db8::1") * 2]
    answers = answers_in(saved(guests))
    assert answers == [("7", "anonymous 1", "cat"), ("7", "anonymous 2", "cat")]
    path = saved([{"id": 7, "annotations": [annotation({"email": "a@example.org"}, "cat")]}])
    assert answers_in(path) == [("7", "anonymous 1", "cat")]


def test_several_possible_fields_are_listed_and_never_guessed(saved):
    path = saved([run({"pet": "cat", "legs": 0})])
    for question in (None, "colour"):
        with pytest.raises(SourceError, match=r"(?s)info\.pet.*info\.legs"):
            answers_in(path, question)
    assert answers_in(path, "legs") == [("7", "1", "0")]


def test_info_may_be_the_answer_itself(saved):
    assert answers_in(saved([run("Yes")])) == [("7", "1", "Yes")]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([run("a"), 3], "Entry 2 .* not a PYBOSSA task run"),
        ([run("a", user=None)], "Entry 1 .* no 'user_id'"),
        ([{"id": 1, "annotations": [{"result": []}]}], "no 'completed_by'"),
        ([{"id": 1, "annotations": []}], "no answer"),
    ],
)
def test_a_damaged_export_is_refused_with_the_cause(saved, records, message):
    with pytest.raises(SourceError, match=message):
        answers_in(saved(records))


def test_damaged_json_is_refused_with_its_place(tmp_path, classifications):
    (path := tmp_path / "cut.json").write_text('[{"task_id": ')
    with pytest.raises(SourceError, match="line 1 column"):
        answers_in(path)
    with pytest.raises(SourceError, match="annotations on line 2"):
        answers_in(classifications(("a", 1, "oops")))


def dropdown(title, label):
    return {"select_label": title, "option": True, "value": "9f3c1", "label": label}


@pytest.mark.parametrize(
    ("value", "label"),
    [
        ([dropdown("Kind", "Heron")], "Heron"),
        ([dropdown("Class", "Bird"), dropdown("Kind", "Heron")], "Bird > Heron"),
        ([dropdown("Class", "Bird"), {"select_label": "Kind"}], "Bird"),
        ([{"select_label": "Kind", "option": False, "value": "typed"}], "typed"),
        (dropdown("Kind", "Heron") | {"value": 0}, "Heron"),
        ({"selection": 0, "option": True}, "0"),
    ],
)
def test_a_dropdown_gives_its_options_text(classifications, value, label):
    unanswered = [{"task": "T0", "value": [{"select_label": "Kind"}]}]
    path = classifications(("a", 1, [{"task": "T0", "value": value}]), ("b", 1, unanswered))
    assert answers_in(path) == [("7", "a", label)]


def test_a_taxonomy_gives_its_paths_unless_it_is_about_a_region(saved):
    values = [
        {"taxonomy": [["Bird", "Heron"]]},
        {"taxonomy": [["Fish"], ["Bird", "Heron"]]},
        {"taxonomy": [["Fish"]], "start": 0, "end": 4},
        {"rating": 4},
    ]
    annotations = [
        {"completed_by": worker, "result": [{"from_name": "kind", "value": value}]}
        for worker, value in enumerate(values)
    ]
    answers = answers_in(saved([{"id": 7, "annotations": annotations}]))
    assert [answer.label for answer in answers] == ["Bird > Heron", "Bird > Heron + Fish", "4"]


@pytest.mark.parametrize("text", ["[{0},{1}]", "{0}\n{1}\n"])
def test_other_json_is_read_as_a_table(tmp_path, text):
    rows = (json.dumps({"task": 1, "worker": worker, "label": "cat"}) for worker in "ab")
    (path := tmp_path / "answers.json").write_text(text.format(*rows))
    assert answers_in(path) == [("1", "a", "cat"), ("1", "b", "cat")]
