"""What a replay or a simulation prints."""

from collections import Counter
from collections.abc import Iterator, Mapping
from statistics import fmean

from games.evaluation.expost import evaluate
from games.evaluation.log import Answer
from games.evaluation.report import describe
from games.evaluation.results import CONTROL, FLAGS, LabelRow, Results
from games.inference.state import Status


def summary(results: Results, truth: Mapping[str, str], agreeing: int) -> Iterator[str]:
    tasks = [row for row in results.labels if row.status != CONTROL]
    statuses = Counter(row.status for row in tasks)
    used = len(results.answers)
    opens = [Answer(*row[:3]) for row in results.answers if row.control == FLAGS[False]]
    yield (
        f"Tasks:    {len(tasks):,}, of which {statuses[Status.SOLVED]:,} solved, "
        f"{statuses[Status.DISPUTED]:,} disputed and {statuses[Status.OPEN]:,} still open"
    )
    yield (
        f"Answers:  {used:,} ({used / len(tasks):.2f} a task), "
        f"of which {used - len(opens):,} on controls"
    )
    players = len({row.worker for row in results.answers})
    yield f"Players:  {players:,}, in {len({row.round for row in results.answers}):,} rounds"
    if judged := [row for row in tasks if row.task in truth]:
        yield f"Accuracy: {accuracy(judged, truth, 'tasks')}"
        if solved := [row for row in judged if row.status == Status.SOLVED]:
            yield f"          {accuracy(solved, truth, 'solved tasks')}"
    labels = {row.task: row.label for row in tasks}
    yield ""
    yield describe(evaluate(opens, labels, agreeing, used - len(opens), results.label_count))


def accuracy(rows: list[LabelRow], truth: Mapping[str, str], what: str) -> str:
    text = f"{fmean(row.label == truth[row.task] for row in rows):.1%} of {len(rows):,} {what}"
    claims = [row.confidence for row in rows if row.confidence is not None]
    return f"{text}, at a mean confidence of {fmean(claims):.1%}" if claims else text
