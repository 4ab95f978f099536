from django.db import models

from games.catalog.models import Game
from games.tasks.models import Task


class Check(models.Model):
    """A solved task that was drawn at random, for an expert to label without seeing its label."""

    game = models.ForeignKey(Game, models.CASCADE, related_name="checks")
    task = models.OneToOneField(Task, models.CASCADE, related_name="+")
    players_label = models.TextField(help_text="When it was drawn.")
    solved_then = models.IntegerField(help_text="How many tasks it was drawn from.")
    last_decision = models.BigIntegerField(default=0, help_text="The id of the latest by then.")
    label = models.TextField(blank=True, help_text="The expert's. Empty if they could not tell.")
    done = models.BooleanField(default=False)
    held_back = models.BooleanField(
        default=False,
        help_text="Answered in a draw that goes on. A figure that moved would tell how it went.",
    )
    corrections = models.IntegerField(
        default=0, help_text="How often its answer was changed after the result could be seen."
    )

    def __str__(self) -> str:
        return f"Check of {self.task}"
