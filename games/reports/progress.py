"""When tasks were solved, and when the rest will be."""

from bisect import bisect_left
from datetime import UTC, datetime, timedelta
from math import ceil
from typing import Any

from django.db.models import Count, Max, QuerySet
from django.utils import timezone

from games.catalog.days import day_of, start_of, today
from games.rounds.models import Round
from games.tasks.models import Task

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
PACE_WINDOW = 7 * DAY
YOUNG = 3 * DAY  # A game with no more play than this is also counted by the hour.
MOST_DAYS_AHEAD = 3650


def progress(solved: QuerySet[Task], rounds: QuerySet[Round], left: int) -> dict[str, Any]:
    now, played = timezone.now(), dict(rounds.values_list("number", "active_at").iterator())
    by_round = solved.exclude(solved_in=None).values_list("solved_in").annotate(Count("pk"))
    # An excluded player's round still holds its tasks until the recompute is stored.
    moments = sorted(played.get(number, now) for number, count in by_round for _ in range(count))
    first = min(played.values(), default=now)

    # At least a day, or an hour of friends trying the game would pass for its pace.
    window = min(PACE_WINDOW, max(DAY, now - first))
    pace = (len(moments) - bisect_left(moments, now - window)) / (window / DAY)
    days_left = ceil(left / pace) if left and pace and left / pace <= MOST_DAYS_AHEAD else None

    decided = solved.filter(decided=True).values("pk").annotate(at=Max("decisions__made_at"))
    # Likewise, a task stays solved for a moment after its decision is taken back.
    moments = sorted([*moments, *(at or now for at in decided.values_list("at", flat=True))])
    first, last = min([first, *moments[:1]]), max([first, *moments[-1:]])
    if left:
        last = max(last, now)
    days = [day_of(first) + n * DAY for n in range((day_of(last) - day_of(first)).days + 1)]
    return {
        "days": [
            {"day": day.isoformat(), "solved": bisect_left(moments, start_of(day + DAY))}
            for day in days
        ],
        "hours": by_hour(moments, first, last) if last - first <= YOUNG else [],
        "pace": pace,
        "finish": days_left and (today() + days_left * DAY).isoformat(),
    }


def by_hour(moments: list[datetime], first: datetime, last: datetime) -> list[dict[str, Any]]:
    # In UTC, since local hours repeat when the clocks go back.
    midnight = start_of(day_of(first)).astimezone(UTC)
    numbers = range((first - midnight) // HOUR, (last - midnight) // HOUR + 2)
    hours = [midnight + number * HOUR for number in numbers]
    return [{"by": hour.isoformat(), "solved": bisect_left(moments, hour)} for hour in hours]
