"""On which days a player has played: their streaks, and what the badges for them need."""

from collections.abc import Collection
from datetime import datetime
from types import SimpleNamespace
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from games.catalog.days import day_of, today
from games.catalog.models import Game
from games.db.rows import batches, update_rows
from games.players.models import Participant
from games.rounds.models import Card, Round


class Attendance(NamedTuple):
    """Only rounds that count and have an answer are in it.

    `last_day` is a date's ordinal, a `run` is a number of days in a row, and a break is the days
    from one round to the next.
    """

    rounds: int = 0
    last_day: int = 0
    rounds_that_day: int = 0
    most_in_a_day: int = 0
    run: int = 0
    longest_run: int = 0
    longest_break: int = 0

    def after_round(self, moment: datetime) -> "Attendance":
        day = max(day_of(moment).toordinal(), self.last_day)
        gap = day - self.last_day
        that_day = 1 if gap else self.rounds_that_day + 1
        run = self.run + gap if gap <= 1 else 1
        return Attendance(
            self.rounds + 1,
            day,
            that_day,
            max(self.most_in_a_day, that_day),
            run,
            max(self.longest_run, run),
            max(self.longest_break, gap) if self.rounds else 0,
        )

    @property
    def streak(self) -> int:
        """A run lasts until a whole day has gone by without a round."""
        return self.run if today().toordinal() - self.last_day <= 1 else 0


def attendance(participant: Participant) -> Attendance:
    return Attendance(*participant.attendance)


def with_round(stored: list[int], counts: bool, answered: bool, moment: datetime) -> list[int]:
    return [*Attendance(*stored).after_round(moment)] if counts and answered else stored


def note_round(participant: Participant, round: Round, answered: bool) -> None:
    participant.attendance = with_round(
        participant.attendance, round.counts, answered, round.active_at
    )
    participant.unranked = True  # Even with no points, it is one of their last ten rounds.
    update_rows(Participant, ["attendance", "unranked"], [(participant.pk, participant)])


def count_attendance(game: Game, players: Collection[int]) -> dict[int, list[int]]:
    """By player, what `note_round` gives for all their rounds in turn."""
    found: dict[int, list[int]] = {player: [] for player in players}
    answered = Exists(Card.objects.filter(round=OuterRef("pk")).exclude(label=""))
    for ids in batches(players):
        rounds = game.rounds.filter(player__in=ids, closed_at__isnull=False)
        rows = rounds.values_list("number", "player", "counts", answered, "active_at")
        for _, player, counts, has_answer, moment in sorted(rows):
            found[player] = with_round(found[player], counts, has_answer, moment)
    return found


def recount_attendance(game: Game, players: Collection[int]) -> None:
    """For when past rounds have changed. Call under the game's lock."""
    for ids in batches(players):
        keys = dict(game.participants.filter(player__in=ids).values_list("player", "pk"))
        rows = [
            (keys[player], SimpleNamespace(attendance=days, unranked=True))
            for player, days in count_attendance(game, keys).items()
        ]
        update_rows(Participant, ["attendance", "unranked"], rows)
