from games.evaluation.expost import evaluate
from games.evaluation.log import Answer
from games.evaluation.report import describe

ANSWERS = [
    Answer(task, worker, label)
    for task, label in {"1": "cat", "2": "dog", "3": "cat", "4": "dog"}.items()
    for worker in "uvw"
]


def test_both_tables_of_a_worked_example():
    labels = {"1": "cat", "2": "dog", "3": "dog", "a control": "cat"}
    text = describe(evaluate(ANSWERS, labels, agreeing=3, controls=3))
    assert [" ".join(line.split()) for line in text.splitlines()] == [
        "Table 1. Answers for N = 3 tasks, L = 2 labels, p = 3 agreeing",
        "answers per task % diff.",
        "theoretical (Eq. 4) 15 5.00",
        "actual 9 3.00 -40%",
        "with controls 12 4.00 -20%",
        "and unfinished tasks 15 5.00",
        "",
        "Table 2. Agreement with ex-post methods on the same answers",
        "% diff. accuracy kappa adj. Rand",
        "majority vote 33.33% 66.67% 40.00% -50.00%",
        "expectation maximization 33.33% 66.67% 40.00% -50.00%",
        "message passing 33.33% 66.67% 40.00% -50.00%",
    ]


def test_labels_that_nobody_gave_count_in_eq_4():
    assert evaluate(ANSWERS, {"1": "cat"}, 4, 0, label_count=6).redundancy == 19


def test_with_no_label_there_are_no_tables():
    for answers in (ANSWERS, []):
        assert "nothing to evaluate" in describe(evaluate(answers, {"1": ""}, 4, 0))
