"""A game's figures, as plain data. docs/dashboard.md defines each one."""

from collections import Counter
from typing import Any

from django.db.models import Count, F, Q, QuerySet, Sum
from django.db.models.functions import Floor, Least

from games.catalog.models import Game
from games.db.transactions import snapshot
from games.design.controls import stock_of
from games.evaluation.report import Evaluation
from games.inference.state import Outcome, Status
from games.reports.evaluation import default_agreeing, finished_tasks
from games.reports.progress import progress
from games.reports.suspects import missed_controls, suspects
from games.rounds.models import Card, Round
from games.tasks.models import Task

LONGEST_CARD = 120.0  # After so many seconds, the player had walked away.
RECENT_ROUNDS = 500
BANDS = 10
MOST_ANSWERS = 50


@snapshot()
def game_statistics(game: Game) -> dict[str, Any]:
    game = Game.objects.get(pk=game.pk)  # Its labels must come from the snapshot too.
    excluded = game.participants.filter(excluded=True).values("player")
    rounds = game.rounds.exclude(number=None).exclude(player__in=excluded)
    cards = Card.objects.filter(round__in=rounds, repeat=0)
    answers = cards.filter(outcome=Outcome.ANSWERED)
    tasks = game.tasks.filter(truth="")
    statuses = dict(tasks.values_list("status").annotate(Count("pk")))
    solved = tasks.filter(status=Status.SOLVED)
    kind = game.kind
    difficulty = solved.filter(decided=False).values_list("answers").annotate(count=Count("pk"))
    return {
        "tasks": {status.value: statuses.get(status, 0) for status in Status},
        "progress": progress(solved, rounds, statuses.get(Status.OPEN, 0)),
        "labels": shares(game, solved),
        "difficulty": [{"answers": n, "tasks": count} for n, count in sorted(difficulty)],
        "reliability": reliability(rounds),
        "confusion": confusion(game, answers) if kind.one_of_a_list else None,
        "effort": effort(cards, solved.filter(decided=False).count()) | {"excluded": len(excluded)},
        "saving": saving(game, answers),
        "controls": controls(game, rounds),
        "missed_controls": missed_controls(answers),
        "suspects": suspects(
            rounds, answers, 1 / max(1, len(kind.labels)) if kind.one_of_a_list else 0
        ),
    }


def shares(game: Game, solved: QuerySet[Task]) -> list[dict[str, Any]]:
    """The solved tasks that have each label or, in a game without labels, the commonest answers."""
    kind, answers = game.kind, solved.values_list("label").annotate(tasks=Count("pk"))
    if not kind.fewest_labels:
        commonest = answers.order_by("-tasks", "label")[:MOST_ANSWERS]
        return [{"label": kind.name(answer), "tasks": tasks} for answer, tasks in commonest]
    found: Counter[str] = Counter()
    for answer, tasks in answers:
        found.update(dict.fromkeys(kind.labels_in(answer), tasks))
    return [{"label": name, "tasks": found[key]} for key, name in kind.labels.items()]


def reliability(rounds: QuerySet[Round]) -> dict[str, Any]:
    """Rounds by tenths of reliability. Those that were too fast stand apart."""
    weighed = rounds.filter(hasty=False).annotate(band=Floor(F("reliability") * BANDS))
    bands = [0] * BANDS
    for band, count in weighed.values_list("band").annotate(Count("pk")):
        bands[min(int(band), BANDS - 1)] += count
    return {"bands": bands, "too_fast": rounds.filter(hasty=True).count()}


def confusion(game: Game, answers: QuerySet[Card]) -> list[dict[str, Any]]:
    names = game.label_names
    judged = answers.filter(task__status=Status.SOLVED, round__counts=True)
    pairs = judged.values_list("task__label", "label").annotate(Count("pk"))
    return [{"label": names[ours], "given": names[given], "answers": n} for ours, given, n in pairs]


def effort(cards: QuerySet[Card], solved: int) -> dict[str, Any]:
    """Von Ahn and Dabbish's three measures of a game with a purpose."""
    found = cards.filter(seconds__gte=0).aggregate(
        players=Count("player", distinct=True), seconds=Sum(Least("seconds", LONGEST_CARD))
    )
    players, seconds = found["players"], found["seconds"]
    return {
        "players": players,
        "throughput": 3600 * solved / seconds if seconds else None,
        "play_minutes": seconds / 60 / players if players else None,
        "contribution": solved / players if players else None,
    }


def saving(game: Game, answers: QuerySet[Card]) -> dict[str, int]:
    """The counts of the paper's Table 1, without its slow Table 2. Eq. 4 only where it applies."""
    on_finished = Q(control=False, task__in=finished_tasks(game))
    found = answers.aggregate(
        tasks=Count("task", distinct=True, filter=on_finished),
        answers=Count("pk", filter=on_finished),
        controls=Count("pk", filter=Q(control=True)),
        unfinished=Count("pk", filter=Q(control=False)),
    )
    found["unfinished"] -= found["answers"]
    if not game.kind.one_of_a_list:
        return found
    found |= {"labels": len(game.label_names), "agreeing": default_agreeing(game)}
    return found | {"redundancy": Evaluation(**found, agreements={}).redundancy}


def controls(game: Game, rounds: QuerySet[Round]) -> dict[str, Any]:
    """What can still be dealt, and how many recent rounds got fewer than they were due."""
    recent = rounds.filter(number__gt=game.rounds_closed - RECENT_ROUNDS)
    new_controls = Count("cards", filter=Q(cards__control=True, cards__recheck=False))
    dealt = new_controls + F("controls_unreached")
    deals_promoted = game.rule.deals_promoted
    return {
        "labels": [
            {"label": name, "expert": expert, "promoted": promoted if deals_promoted else 0}
            for name, expert, promoted in stock_of(game)
        ],
        "recent_rounds": recent.count(),
        "short_rounds": recent.annotate(dealt=dealt).filter(dealt__lt=F("controls_due")).count(),
    }
