"""What a player has done in a game: kept up at each close, or counted again from the record."""

from collections.abc import Collection, Iterator
from datetime import datetime
from types import SimpleNamespace
from typing import Any, NamedTuple

from django.db.models import BooleanField
from django.db.models.expressions import RawSQL

from games.aggregation.scoring import COUNTS_SQL, counts
from games.catalog.days import day_of, today
from games.catalog.models import Game
from games.db.rows import batches, update_rows
from games.db.sql import fetch
from games.players.models import Participant
from games.rounds.models import Round

COUNTED = ("attendance", "confirmed", "perfect")

# One row a round. Subqueries, so that only these players' cards are read.
CARDS = "(SELECT COUNT(*) FROM rounds_card WHERE round_id = played.id AND {})"
COUNTS = f"""
    SELECT id, {CARDS.format("label != ''")},
        {CARDS.format("points > 0 AND NOT control")}, {CARDS.format("points = 0")}
    FROM ({{rounds}}) played
"""


class Attendance(NamedTuple):
    """Of the rounds that count: those with an answer, not too fast and not excluded."""

    rounds: int = 0
    last_day: int = 0  # an ordinal
    rounds_that_day: int = 0
    most_in_a_day: int = 0
    run: int = 0  # days in a row, up to the last day
    longest_run: int = 0
    longest_break: int = 0  # days from one round to the next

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


def note_round(participant: Participant, round: Round, answered: bool) -> None:
    if answered and counts(round):
        participant.attendance = attendance(participant).after_round(round.active_at)
    participant.unranked = True  # even with no points, it is one of their last ten
    update_rows(Participant, ["attendance", "unranked"], [(participant.pk, participant)])


def count_careers(game: Game, players: Collection[int]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each player, with the COUNTED fields that their rounds give."""
    for ids in batches(list(players)):
        careers: dict[int, dict[str, Any]] = {
            pk: {"attendance": [], "confirmed": 0, "perfect": 0} for pk in ids
        }
        rounds = game.rounds.filter(player__in=ids, closed_at__isnull=False)
        rounds = rounds.filter(RawSQL(COUNTS_SQL, [], BooleanField()))
        sql, params = rounds.values("id").query.sql_with_params()
        cards = {pk: rest for pk, *rest in fetch(COUNTS.format(rounds=sql), *params)}
        for _, pk, player, moment in sorted(
            rounds.values_list("number", "pk", "player", "active_at")
        ):
            career, (answers, confirmed, unpaid) = careers[player], cards[pk]
            if answers:
                career["attendance"] = [*Attendance(*career["attendance"]).after_round(moment)]
            career["confirmed"] += confirmed
            career["perfect"] += not unpaid
        yield from careers.items()


def recount(game: Game, players: Collection[int]) -> None:
    """Call under the game's lock."""
    for ids in batches(list(players)):
        keys = dict(game.participants.filter(player__in=ids).values_list("player", "pk"))
        rows = [
            (keys[player], SimpleNamespace(**career, unranked=True))
            for player, career in count_careers(game, keys)
        ]
        update_rows(Participant, [*COUNTED, "unranked"], rows)
