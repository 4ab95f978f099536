"""The paper's evaluation (section 4): answers used, and agreement with ex-post methods."""

from dataclasses import dataclass

from games.evaluation.agreement import Agreement


@dataclass(frozen=True)
class Evaluation:
    tasks: int  # The paper's N: tasks with both an answer and a label.
    labels: int  # The paper's L.
    agreeing: int  # The paper's p.
    answers: int  # Answers to those N tasks.
    unfinished: int  # Answers to tasks that have no label.
    controls: int  # Answers to controls.
    agreements: dict[str, Agreement]  # The keys are the ex-post methods' names.

    @property
    def redundancy(self) -> int:
        """Eq. 4: the answers with which every task is sure to have p that agree."""
        return self.tasks * ((self.agreeing - 1) * self.labels + 1)


def describe(evaluation: Evaluation) -> str:
    """Tables 1 and 2, as plain text."""
    if not evaluation.tasks:
        return "No task has a label from players yet, so there is nothing to evaluate."
    needed, with_controls = evaluation.redundancy, evaluation.answers + evaluation.controls
    counts = {
        "theoretical (Eq. 4)": needed,
        "actual": evaluation.answers,
        "with controls": with_controls,
    }
    if evaluation.unfinished:
        counts["and unfinished tasks"] = with_controls + evaluation.unfinished
    lines = [
        f"Table 1. Answers for N = {evaluation.tasks:,} tasks, L = {evaluation.labels} labels, "
        f"p = {evaluation.agreeing} agreeing",
        row("", "answers", "per task", "% diff."),
    ]
    for name, count in counts.items():
        change = f"{count / needed - 1:+.0%}" if count != needed else ""
        lines.append(row(name, f"{count:,}", f"{count / evaluation.tasks:.2f}", change))
    lines += ["", "Table 2. Agreement with ex-post methods on the same answers"]
    lines.append(row("", "% diff.", "accuracy", "kappa", "adj. Rand"))
    for name, found in evaluation.agreements.items():
        lines.append(row(name, *(f"{share:.2%}" for share in (found.difference, *found))))
    return "\n".join(lines)


def row(name: str, *cells: str) -> str:
    return f"  {name:24}{''.join(f'{cell:>12}' for cell in cells)}".rstrip()
