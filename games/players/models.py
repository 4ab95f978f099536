from dataclasses import fields

from django.conf import settings
from django.db import models

from games.catalog.models import Game
from games.inference.state import CrowdState, PlayerState
from games.players.names import random_name

PLAYER_FIELDS = [field.name for field in fields(PlayerState)]
CROWD_FIELDS = [field.name for field in fields(CrowdState)]


class Player(models.Model):
    """A guest, until it has a user."""

    name = models.CharField(max_length=50, default=random_name)
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    device = models.UUIDField(
        null=True, blank=True, db_index=True, help_text="Shared by players who took turns."
    )
    credit = models.CharField(max_length=100, blank=True, help_text="A name to thank in bundles.")
    erased = models.BooleanField(default=False)
    joined_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Participant(models.Model):
    """A player in one game."""

    game = models.ForeignKey(Game, models.CASCADE, related_name="participants", db_index=False)
    player = models.ForeignKey(Player, models.PROTECT, related_name="participants")
    cursors = models.JSONField(default=dict, help_text="By pool, the seq that dealing reads from.")
    excluded = models.BooleanField(default=False, help_text="Their rounds count for nothing.")
    alias = models.CharField(
        max_length=50, blank=True, help_text="Replaces their name on this game's leaderboards."
    )

    # games.rewards keeps these. They are on this row so that paying a player is one statement.
    points = models.IntegerField(default=0)
    confirmed = models.IntegerField(default=0, help_text="Right answers to open tasks.")
    perfect = models.IntegerField(default=0, help_text="Rounds in which every card was right.")
    attendance = models.JSONField(default=list, help_text="An Attendance.")
    topped = models.BooleanField(default=False, help_text="Has led a leaderboard.")
    news = models.IntegerField(default=0, help_text="Answers confirmed since the player was told.")
    news_points = models.IntegerField(default=0)
    announced = models.JSONField(default=dict, help_text="By badge, the round that announced it.")
    unranked = models.BooleanField(default=False, help_text="Waits for the leaderboards' refresh.")

    # The fields of a PlayerState, which scoring stores.
    rounds = models.IntegerField(default=0)
    graded = models.IntegerField("controls graded", default=0)
    error_rate = models.FloatField("recent error rate", default=1.0)
    unmeasured = models.IntegerField(default=0)
    confusion = models.JSONField(default=dict)
    lapse_rate = models.FloatField(null=True)
    usual_error_rate = models.FloatField(null=True)
    guessing = models.FloatField(default=0)

    class Meta:
        verbose_name = "player"
        constraints = [models.UniqueConstraint(fields=["game", "player"], name="participant_once")]
        indexes = [
            models.Index(fields=["game", "-points"], name="participant_ranking"),
            models.Index(
                fields=["game"], condition=models.Q(unranked=True), name="participant_unranked"
            ),
        ]

    def __str__(self) -> str:
        return self.player.name

    @property
    def state(self) -> PlayerState:
        return PlayerState(*(getattr(self, name) for name in PLAYER_FIELDS))


class Crowd(models.Model):
    """A game's stored CrowdState. It is not on the game's row, which every answer reads."""

    game = models.OneToOneField(Game, models.CASCADE)
    confusion = models.JSONField(default=dict)
    shares = models.JSONField(default=dict)
    rounds = models.FloatField(default=0)
    lapses = models.FloatField(default=0)
    trials = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"The crowd of {self.game}"


class Wording(models.Model):
    """One version of a game's consent text."""

    game = models.ForeignKey(Game, models.CASCADE, related_name="wordings")
    version = models.CharField(max_length=12)
    text = models.TextField()

    def __str__(self) -> str:
        return self.version


class Consent(models.Model):
    wording = models.ForeignKey(Wording, models.CASCADE, related_name="consents")
    player = models.ForeignKey(Player, models.CASCADE, related_name="consents")
    given_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.player} agreed to {self.wording}"
