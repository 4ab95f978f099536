"""Players and controls that a designer should look at. Nothing here changes a score."""

from collections import Counter, defaultdict
from math import sqrt
from typing import Any

from django.db.models import Count, F, Q, QuerySet
from django.db.models.functions import Length

from games.inference.solving import MISSES_TO_REVIEW
from games.inference.state import Review
from games.rounds.models import Card, Round

FEWEST_ANSWERS, FEWEST_FAST_ROUNDS = 10, 3
DEVIATIONS = 2
MOST_KEPT = 100
NEARLY_ALWAYS = 0.9
FEWEST_SHOWINGS = 5
CAREFUL = 0.8  # The share of the experts' controls that a careful player gets right.
HITS = Count("pk", filter=Q(right=True))


def suspects(rounds: QuerySet[Round], answers: QuerySet[Card], chance: float) -> dict[str, Any]:
    """The most active first: they have had the most say. `chance` is a guess's, of being right."""
    fast = Count("pk", filter=Q(hasty=True))
    players: dict[int, dict[str, Any]] = {
        row["player"]: row | {"reasons": []}
        for row in rounds.values("player").annotate(rounds=Count("pk"), too_fast=fast)
    }
    for player in players.values():
        if player["too_fast"] >= max(FEWEST_FAST_ROUNDS, player["rounds"] / 2):
            player["reasons"].append("too_fast")

    rejected = rejected_tasks(answers)
    # Disagreeing with a label that careful players reject says nothing against a player.
    judged = answers.exclude(right=None).exclude(task__in=rejected)
    tallies = list(judged.values_list("player", "control").annotate(Count("pk"), hits=HITS))
    for reason, control in (("controls", True), ("tasks", False)):
        rows = [(player, n, right) for player, on, n, right in tallies if on == control]
        crowd = sum(right for *_, right in rows) / max(1, sum(n for _, n, _ in rows))
        for player, n, right in rows:
            players[player][reason] = {"answers": n, "right": right}
            if is_poor(right, n, bar=(crowd + chance) / 2):
                players[player]["reasons"].append(reason)

    for player_id, habit in one_label_habits(answers, chance).items():
        players[player_id]["one_label"] = habit
        players[player_id]["reasons"].append("one_label")

    for player_id, tally in backers_of(rejected, answers).items():
        players[player_id]["rejected"] = tally
        players[player_id]["reasons"].append("rejected")

    found = sorted((p for p in players.values() if p["reasons"]), key=lambda p: -p["rounds"])
    return {"count": len(found), "players": found[:MOST_KEPT]}


def one_label_habits(answers: QuerySet[Card], chance: float) -> dict[int, dict[str, Any]]:
    """The players who nearly always give one label, when the others do not.

    Accuracy misses them in a game of two labels, where they are right half of the time.
    """
    totals = dict(answers.values_list("player").annotate(Count("pk")))
    # Each player counts once in what is usual, or a busy one would set the norm themselves.
    summed_shares: dict[str, float] = defaultdict(float)
    habits = []
    for player, label, times in answers.values_list("player", "label").annotate(Count("pk")):
        summed_shares[label] += times / totals[player]
        if times >= NEARLY_ALWAYS * totals[player]:
            habits.append((player, label, times))

    found, others = {}, len(totals) - 1
    for player, label, times in habits:
        total = totals[player]
        usual_share = (summed_shares[label] - times / total) / others if others else chance
        # They give other labels less than half as often as the other players do.
        if is_poor(total - times, total, bar=max(0, 1 - usual_share) / 2):
            found[player] = {"label": label, "times": times, "answers": total}
    return found


def rejected_tasks(answers: QuerySet[Card]) -> set[int]:
    """The doubtful controls that enough careful players missed. Guessers miss right labels too."""
    controls = answers.filter(control=True)
    missed = controls.filter(right=False, task__review=Review.DOUBTFUL_CONTROL)
    if not (misses := list(missed.values_list("task", "player"))):
        return set()
    on_experts = controls.exclude(task__truth="").values_list("player")
    tallies = on_experts.annotate(Count("pk"), hits=HITS)
    careful = {player for player, total, right in tallies if right >= CAREFUL * total}
    counts = Counter(task for task, player in misses if player in careful)
    return {task for task, count in counts.items() if count >= MISSES_TO_REVIEW}


def backers_of(rejected: set[int], answers: QuerySet[Card]) -> dict[int, dict[str, int]]:
    """The players for whom most of the labels that were tried as controls are among `rejected`.

    One person with several browsers agrees with themselves, so no other test would show them.
    """
    if not rejected:
        return {}
    backed = answers.filter(control=False, right=True).alias(showings=Length("task__misses"))
    tried = backed.filter(showings__gte=MISSES_TO_REVIEW).values_list("player")
    tallies = tried.annotate(Count("pk"), lost=Count("pk", filter=Q(task__in=rejected)))
    return {
        player: {"rejected": lost, "tried": total}
        for player, total, lost in tallies
        if is_poor(total - lost, total, bar=0.5)
    }


def missed_controls(answers: QuerySet[Card]) -> dict[str, Any]:
    """The controls that most players got wrong, the worst first."""
    showings = answers.filter(control=True, round__counts=True, right__isnull=False)
    tallies = showings.values("task", "task__label").annotate(
        shown=Count("pk"), missed=Count("pk", filter=Q(right=False))
    )
    doubtful = tallies.filter(shown__gte=FEWEST_SHOWINGS, shown__lt=2 * F("missed"))
    found = sorted(doubtful, key=lambda row: (-row["missed"] / row["shown"], -row["shown"]))
    return {"count": len(found), "controls": found[:MOST_KEPT]}


def is_poor(right: int, answers: int, bar: float) -> bool:
    """Further below the bar than bad luck explains."""
    luck = DEVIATIONS * sqrt(answers * bar * (1 - bar))
    return answers >= FEWEST_ANSWERS and right < answers * bar - luck
