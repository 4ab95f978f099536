"""Rounds and their cards."""

from datetime import datetime, timedelta

from django.db import models

from games.catalog.models import Game
from games.inference.state import Outcome, PlayedCard, TaskState
from games.players.models import Player
from games.tasks.models import Task


class Round(models.Model):
    game = models.ForeignKey(Game, models.CASCADE, related_name="rounds", db_index=False)
    player = models.ForeignKey(Player, models.PROTECT, related_name="rounds", db_index=False)
    size = models.SmallIntegerField()
    position = models.SmallIntegerField(default=0, help_text="Of the card that is on the screen.")
    controls_due = models.SmallIntegerField()
    controls_unreached = models.SmallIntegerField(default=0)
    dealt_at = models.DateTimeField()
    active_at = models.DateTimeField(help_text="When the card on the screen was shown.")
    ends_at = models.DateTimeField(null=True, help_text="If the game has a timer.")
    holds_tasks = models.BooleanField(
        default=True, help_text="Whether, while it is open, its tasks count as out with a player."
    )
    closed_at = models.DateTimeField(null=True)
    reveal_due = models.BooleanField(
        default=False, help_text="It was cut short, and its player has not seen the reveal yet."
    )
    number = models.IntegerField(null=True, help_text="Its place among the game's closed rounds.")

    # The fields of a Weighing, which scoring stores.
    errors = models.FloatField(null=True)
    hasty = models.BooleanField("too fast", default=False)
    reliability = models.FloatField(null=True)
    counts = models.BooleanField(
        default=False, help_text="It has closed, was not too fast, and its player is not excluded."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["game", "number"], name="round_order"),
            models.UniqueConstraint(
                fields=["game", "player"], condition=models.Q(number=None), name="one_open_round"
            ),
        ]
        indexes = [models.Index(fields=["player", "game", "closed_at"], name="round_history")]

    def __str__(self) -> str:
        return f"Round {self.number or '(open)'}"

    @property
    def is_open(self) -> bool:
        return self.number is None


class Card(models.Model):
    round = models.ForeignKey(Round, models.CASCADE, related_name="cards", db_index=False)
    position = models.SmallIntegerField()
    # RESTRICT: answers go with their game, and never with one task.
    task = models.ForeignKey(Task, models.RESTRICT, related_name="cards", db_index=False)
    # The round's player again, for the constraint below and for dealing.
    player = models.ForeignKey(
        Player, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    control = models.BooleanField()
    repeat = models.SmallIntegerField(
        default=0, help_text="How often the player had met the task before."
    )
    duplicate = models.BooleanField(
        default=False,
        help_text="The player had met the task under another name, so this card does not count.",
    )
    recheck = models.BooleanField(
        default=False, help_text="A control that is dealt again, as the player has seen them all."
    )
    same_device = models.BooleanField(
        default=False, help_text="An earlier player on this device gave the task the same answer."
    )

    outcome = models.CharField(
        max_length=10, choices={o.value: o.value for o in Outcome}, default=Outcome.UNANSWERED.value
    )
    label = models.TextField(blank=True)
    seconds = models.FloatField(null=True)
    answered_at = models.DateTimeField(null=True)
    right = models.BooleanField(
        null=True, help_text="Known once its round has closed and its task is solved."
    )
    points = models.SmallIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["round", "position"], name="card_position_once"),
            models.UniqueConstraint(fields=["task", "player", "repeat"], name="task_met_once"),
        ]

    def __str__(self) -> str:
        return f"Card {self.position + 1}"

    @property
    def outcome_sent(self) -> str:
        """A withdrawn card is passed as broken, and its round's close tells the two apart."""
        return Outcome.BROKEN.value if self.outcome == Outcome.WITHDRAWN else self.outcome

    def as_played(self, task: TaskState) -> PlayedCard:
        return PlayedCard(task, *(getattr(self, name) for name in PlayedCard._fields[1:]))


def known_seconds(seconds: float | None) -> float | None:
    """A card's time, unless the clock stepped back during it. Release 0.1.0 stored those too."""
    return seconds if seconds is not None and seconds >= 0 else None


def timer_end_at(round: Round, moment: datetime) -> datetime | None:
    """When the timer ends, if `moment` becomes the round's `active_at`. It never gains time."""
    step_back = max(round.active_at - moment, timedelta(0))
    return round.ends_at and round.ends_at - step_back
