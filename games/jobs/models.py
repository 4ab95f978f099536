from django.db import models


class Job(models.Model):
    """Work that is still to be done, or that failed. A job that succeeds is deleted."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        FAILED = "failed"

    name = models.CharField(max_length=100)
    subject = models.BigIntegerField(help_text="The id of the row that it works on.")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    due_at = models.DateTimeField(help_text="When a worker may take it, or take it over.")
    attempts = models.SmallIntegerField(default=0)
    outages = models.IntegerField(default=0, help_text="Tries that failed in an outage.")
    error = models.TextField(blank=True)
    step = models.CharField(max_length=20, blank=True)
    done = models.IntegerField(default=0)
    total = models.IntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["name", "subject"],
                condition=models.Q(state="waiting"),
                name="job_waits_once",
            )
        ]

    def __str__(self) -> str:
        return f"{self.name}({self.subject})"
