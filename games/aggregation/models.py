from django.conf import settings
from django.db import models

from games.catalog.models import Game
from games.inference.decisions import Verb
from games.tasks.models import Task


class Decision(models.Model):
    """A designer's word on one task. With the closed rounds, these are the record."""

    game = models.ForeignKey(Game, models.CASCADE, related_name="decisions")
    task = models.ForeignKey(Task, models.CASCADE, related_name="decisions")
    verb = models.CharField(max_length=10, choices={verb.value: verb.value for verb in Verb})
    label = models.TextField(blank=True)
    after_round = models.IntegerField(help_text="The number of the last round closed by then.")
    made_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.verb} {self.task}"


class Proposal(models.Model):
    """A change to what past rounds come to. It does nothing until it is confirmed."""

    class About(models.TextChoices):
        PLAYER = "player"
        CONTROL = "control"
        RULE = "rule"

    game = models.ForeignKey(Game, models.CASCADE, related_name="proposals")
    about = models.CharField(max_length=10, choices=About)
    subject = models.BigIntegerField(help_text="The id of the participant, task or game.")
    old = models.JSONField(help_text="The subject's fields that change, as they were.")
    new = models.JSONField()
    preview = models.JSONField(null=True, help_text="By effect, a count and some examples.")
    basis = models.TextField(blank=True, help_text="What the preview took as given.")
    rounds = models.IntegerField(default=0, help_text="Closed at the time of the preview.")
    confirmed_at = models.DateTimeField(null=True)
    confirmed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )

    def __str__(self) -> str:
        return f"Change to {self.about} {self.subject}"
