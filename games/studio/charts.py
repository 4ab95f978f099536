"""A game's statistics as charts, each with a sentence that says what to make of it."""

from collections import Counter
from datetime import date, datetime
from math import ceil
from typing import Any

from django.utils import timezone
from django.utils.dateformat import format as format_date

from games.aggregation.ending import Standstill
from games.catalog.models import Game
from games.catalog.plurals import counted

Figures = dict[str, Any]
FEW_CONTROLS = 5
MOST_BARS, MOST_CONFUSED, MOST_SUSPECTS = 12, 8, 20


def describe_statistics(game: Game, figures: Figures, crowd: Standstill) -> Figures:
    tasks, progress = figures["tasks"], figures["progress"]
    return {
        "figures": figures,
        "disputed": game.tasks_total - game.tasks_solved - game.tasks_open,
        "finish": progress["finish"] and date.fromisoformat(progress["finish"]),
        "solved": solved_chart(game, tasks, progress, crowd),
        "shares": shares_chart(figures["labels"], tasks["solved"]),
        "difficulty": difficulty_chart(figures["difficulty"]),
        "reliability": reliability_chart(figures["reliability"]),
        "confusion": confusion_table(figures["confusion"]),
        "saving": saving_chart(figures["saving"]),
        "controls": controls_chart(game, figures["controls"]),
        "suspects": current_suspects(game, figures["suspects"]["players"]),
        # A report that was stored by an earlier release has no such list.
        "missed_controls": current_missed_controls(game, figures.get("missed_controls", {})),
    }


def chart(
    shape: str, says: str, axis: str, names: list[str], series: dict[str, list[Any]], **more: Any
) -> Figures:
    """The context of studio/chart.html. charts.js plots `drawn`, and a table shows all `rows`."""
    cut = MOST_BARS if shape == "bars" else None
    drawn = {"shape": shape, "axis": axis, "names": names[:cut]}
    return {
        "says": says,
        "drawn": drawn | {"series": [(name, values[:cut]) for name, values in series.items()]},
        "cut": cut if cut and len(names) > cut else None,
        "head": [axis, *series],
        "rows": list(zip(names, zip(*series.values(), strict=True), strict=True)),
        **more,
    }


def solved_chart(game: Game, tasks: Figures, progress: Figures, crowd: Standstill) -> Figures:
    if not tasks["solved"]:
        return {"says": "No task is solved yet. The curve and a finish date come with the first."}
    decimals = 0 if progress["pace"] >= 10 else 1
    pace = f"At the recent pace of {progress['pace']:,.{decimals}f} a day"
    left = counted(tasks["open"], "open task")
    if not tasks["open"]:
        says = "No task is open."
        if tasks["disputed"]:
            says += " The disputed ones wait for review."
    elif crowd.is_total:
        says = f"Without new players, the {left} will stay open."
    elif progress["finish"]:
        finish = format_date(date.fromisoformat(progress["finish"]), "j F Y")
        says = f"{pace}, the {left} will be solved around {finish}."
    elif progress["pace"]:
        says = f"{pace}, the {left} would take over ten years. The game needs more players."
    else:
        says = f"Players solved nothing in the last week, so the {left} cannot be given a date."
    if tasks["open"] and game.state != Game.State.OPEN:
        says += " Nobody can play until the game is opened."

    if points := progress["hours"]:
        hours = [timezone.localtime(datetime.fromisoformat(point["by"])) for point in points]
        names = [format_date(hour, "j M, H:i") for hour in hours]
    else:
        points = progress["days"]
        names = [format_date(date.fromisoformat(point["day"]), "j M Y") for point in points]
    series = {"Solved": [point["solved"] for point in points]}
    series["Goal"] = [tasks["solved"] + tasks["open"]] * len(points)
    return chart("line", says, "Time" if progress["hours"] else "Day", names, series)


def shares_chart(labels: list[Figures], total: int) -> Figures:
    if not total or not labels:
        return {"says": "The labels' shares appear once a task is solved."}
    rows = sorted(labels, key=lambda row: -row["tasks"])
    most, least = rows[0], rows[-1]
    says = (
        f"“{most['label']}” has {most['tasks'] / total:.0%} of the solved tasks, and "
        f"“{least['label']}” {least['tasks'] / total:.0%}."
        if most["tasks"] > least["tasks"]
        else f"Each label shown has {most['tasks'] / total:.0%} of the solved tasks."
    )
    says += " If that surprises you, look at some: players may read a label differently."
    series = {"Solved tasks": [row["tasks"] for row in rows]}
    return chart("bars", says, "Label", [row["label"] for row in rows], series)


def difficulty_chart(rows: list[Figures]) -> Figures:
    if not rows:
        return {"says": "A task's difficulty is known once players have solved it."}
    tasks = Counter({row["answers"]: row["tasks"] for row in rows})
    mean = sum(answers * n for answers, n in tasks.items()) / tasks.total()
    says = (
        f"A solved task took {mean:.1f} answers on average, and {max(tasks):,} at most. "
        "Those far to the right are ambiguous, or met careless players."
    )
    span = range(min(tasks), max(tasks) + 1)
    series = {"Tasks": [tasks[answers] for answers in span]}
    return chart("columns", says, "Answers needed", list(map(str, span)), series)


def reliability_chart(found: Figures) -> Figures:
    bands, fast = found["bands"], found["too_fast"]
    if not (total := sum(bands) + fast):
        return {"says": "No round has been played yet."}
    says = (
        f"{bands[-1] / total:.0%} of {counted(total, 'round')} kept nearly all their weight, and "
        f"{fast / total:.0%} were too fast to count. "
        "If many lie to the left, players need a better tutorial, or clearer controls."
    )
    names = ["too fast", *(f"{n / 10:g}+" for n in range(len(bands)))]
    return chart("columns", says, "Weight of the round", names, {"Rounds": [fast, *bands]})


def confusion_table(pairs: list[Figures] | None) -> Figures:
    if pairs is None:
        return {"says": "This does not apply here: it needs each answer to be one label of a list."}
    cells = Counter({(pair["label"], pair["given"]): pair["answers"] for pair in pairs})
    totals: Counter[str] = Counter()
    for (label, _), answers in cells.items():
        totals[label] += answers
    mistakes = [(label, given) for (label, given), _ in cells.most_common() if label != given]
    if not mistakes:
        return {"says": "No answer differs from a known label yet."}
    label, given = mistakes[0]
    says = (
        f"The commonest mistake is “{given}” for “{label}”: {cells[label, given]:,} of "
        f"{counted(totals[label], 'answer')}. An example of each in the field guide may help."
    )
    involved = dict.fromkeys([*(name for pair in mistakes for name in pair), *totals])
    names = sorted(list(involved)[:MOST_CONFUSED])
    # The worst mistake gets the darkest of four shades, unless its share is below 15%.
    worst = max(0.15, *(cells[label, given] / totals[label] for label, given in mistakes))

    def cell(label: str, given: str) -> tuple[str, str]:
        share = cells[label, given] / totals[label]
        shade = "right" if label == given else f"heat-{ceil(4 * share / worst)}"
        return "<1%" if 0 < share < 0.005 else f"{share:.0%}", shade

    rows = [(name, [cell(name, given) for given in names]) for name in names if totals[name]]
    return {"says": says, "names": names, "rows": rows, "cut": len(involved) > len(names)}


def answer_counts(figures: Figures) -> dict[str, int]:
    """The rows of the paper's Table 1."""
    with_controls = figures["answers"] + figures["controls"]
    return {
        "Fixed number (Eq. 4)": figures["redundancy"],
        "This game": figures["answers"],
        "With controls": with_controls,
        "And unfinished tasks": with_controls + figures["unfinished"],
    }


def saving_chart(figures: Figures) -> Figures:
    if not figures["tasks"]:
        return {"says": "The saving is known once players have finished a task."}
    if "redundancy" not in figures:
        says = (
            f"A finished task took {figures['answers'] / figures['tasks']:.1f} answers on average. "
            "No saving is given: the paper's fixed plan needs one label of a list for each task."
        )
        parts = {"Finished tasks": "answers", "Controls": "controls", "Other tasks": "unfinished"}
        series = {"Answers": [figures[part] for part in parts.values()]}
        return chart("bars", says, "Given to", list(parts), series)
    counts, fixed = answer_counts(figures), figures["redundancy"]

    def against(used: int) -> str:
        return f"{abs(1 - used / fixed):.0%} {'fewer' if used <= fixed else 'more'}"

    says = (
        f"To be sure of {counted(figures['agreeing'], 'agreeing answer')}, a fixed plan asks for "
        f"{fixed // figures['tasks']:,} on every task. This game used "
        f"{against(figures['answers'])}, or {against(counts['With controls'])} with its controls."
    )
    return chart("bars", says, "Counting", list(counts), {"Answers": list(counts.values())})


def controls_chart(game: Game, found: Figures) -> Figures:
    if not game.controls_per_round or not found["labels"]:
        return {"says": "This game deals no controls."}
    rows = sorted(found["labels"], key=lambda row: row["expert"] + row["promoted"])
    name = "“{}”" if game.kind.one_of_a_list else "{}"
    low = [
        name.format(row["label"]) for row in rows if row["expert"] + row["promoted"] < FEW_CONTROLS
    ]
    others = f" and {len(low) - 3} more" if len(low) > 3 else ""
    says = (
        f"Running low: fewer than {FEW_CONTROLS} for {', '.join(low[:3])}{others}."
        if low
        else f"Every {'label' if game.kind.one_of_a_list else 'pool'} has {FEW_CONTROLS} or more."
    )
    if short := found["short_rounds"]:
        says += (
            f" {short:,} of the last {counted(found['recent_rounds'], 'round')} went short of new "
            "controls, so their players saw some again."
        )
    says += " Add more, for variety." if low or short else " No recent round went short."
    series = {key.capitalize(): [row[key] for row in rows] for key in ("expert", "promoted")}
    names = [row["label"] for row in rows]
    return chart("bars", says, "Label", names, series, warns=bool(low or short))


def current_suspects(game: Game, suspects: list[Figures]) -> list[Figures]:
    """The report's suspects, without those who were excluded or deleted after it was made."""
    players = game.participants.filter(player__in=[row["player"] for row in suspects])
    found = {p.player_id: p for p in players.filter(excluded=False).select_related("player")}
    rows: list[Figures] = [
        row | {"participant": found[row["player"]]} for row in suspects if row["player"] in found
    ]
    for row in rows:
        if "one_label" in row:
            row["favourite"] = game.kind.name(row["one_label"]["label"])
    return rows[:MOST_SUSPECTS]


def current_missed_controls(game: Game, missed: Figures) -> list[Figures]:
    """The report's missed controls, without those corrected, withdrawn or reopened since."""
    rows = missed.get("controls", [])
    tasks = game.tasks.in_bulk([row["task"] for row in rows])
    return [
        row | {"task": task, "label": game.kind.name(task.label)}
        for row in rows
        if (task := tasks.get(row["task"])) and task.label == row["task__label"]
    ][:MOST_SUSPECTS]
