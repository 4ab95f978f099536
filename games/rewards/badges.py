"""Badges are data: a player holds one while a measure of their play reaches its goal."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Literal

from django.core.exceptions import ImproperlyConfigured
from django.utils.translation import gettext_lazy as _

from games.players.models import Participant
from games.rewards.attendance import attendance

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

Measure = Callable[[Participant], int]


@dataclass(frozen=True)
class Badge:
    key: str
    name: "StrOrPromise"
    description: "StrOrPromise"
    measure: Measure  # It runs at the end of every round, so it should make no query.
    goal: int
    emblem: str  # It is an SVG path, drawn as a line in a square of 24.
    colour: Literal["green", "blue", "violet", "rose", "orange", "gold"]

    def held_by(self, participant: Participant) -> bool:
        return self.measure(participant) >= self.goal


BADGES: dict[str, Badge] = {}


def register(*badges: Badge) -> None:
    for badge in badges:
        if BADGES.setdefault(badge.key, badge) is not badge:
            raise ImproperlyConfigured(f"Two badges have the key {badge.key!r}.")


def attended(name: str) -> Measure:
    return lambda participant: getattr(attendance(participant), name)


FLAG = "M6 21V4m0 1h12l-3 4 3 4H6"
STAR = "m12 3 2.7 5.8 6.3.8-4.6 4.3 1.2 6.3-5.6-3.1-5.6 3.1 1.2-6.3L3 9.6l6.3-.8z"
BOLT = "M13 3 5 14h6l-1 7 9-11h-6z"
FLAME = "M12 3c1 4 6 6 6 12a6 6 0 0 1-12 0c0-2 1-4 2-5 0 2 1 3 2 3 0-4 0-7 2-10z"
CALENDAR = "M4 6h16v14H4zM8 3v4m8-4v4m-7.5 6.5L11 16l4.5-5"
RETURN = "M9 4 4 9l5 5M4 9h10a5.5 5.5 0 0 1 0 11h-3"
TICK = "m5 13 5 5 9-11"
LENS = "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 1 0-13 0M15.5 15.5 20 20"
GEM = "M7 5h10l4 5-9 11-9-11zM3 10h18M9 10l3 11 3-11"
CROWN = "M5 18 3 7l5.5 4L12 5l3.5 6L21 7l-2 11z"

confirmed = attrgetter("confirmed")

# fmt: off
register(
    Badge("first-round", _("First steps"), _("Play your first round."),
          attended("rounds"), 1, FLAG, "green"),
    Badge("perfect-round", _("Flawless"), _("Have every answer of a round confirmed right."),
          attrgetter("perfect"), 1, STAR, "gold"),
    Badge("ten-in-a-day", _("On a roll"), _("Play ten rounds in one day."),
          attended("most_in_a_day"), 10, BOLT, "violet"),
    Badge("three-days", _("On fire"), _("Play three days in a row."),
          attended("longest_run"), 3, FLAME, "orange"),
    Badge("seven-days", _("Full week"), _("Play seven days in a row."),
          attended("longest_run"), 7, CALENDAR, "rose"),
    Badge("back-again", _("Old friend"), _("Come back after a week away."),
          lambda player: attendance(player).longest_break >= 7, 1, RETURN, "blue"),
    Badge("solved-10", _("Solver"), _("Help to solve 10 tasks."),
          confirmed, 10, TICK, "green"),
    Badge("solved-100", _("Detective"), _("Help to solve 100 tasks."),
          confirmed, 100, LENS, "blue"),
    Badge("solved-1000", _("Legend"), _("Help to solve 1,000 tasks."),
          confirmed, 1000, GEM, "violet"),
    Badge("top", _("Champion"), _("Lead a weekly or all-time leaderboard of five or more."),
          attrgetter("topped"), 1, CROWN, "gold"),
)
# fmt: on
