from dataclasses import fields
from operator import attrgetter
from uuid import uuid4

from django.core.files.storage import storages
from django.db import models

from games.catalog.models import Game
from games.inference.state import OPEN_POOL, Review, Status, TaskState

TASK_FIELDS = [field.name for field in fields(TaskState)]
read_state = attrgetter(*TASK_FIELDS)
NEEDS_REVIEW = models.Q(review__gt="") | models.Q(flags__gt=0)


class Task(models.Model):
    class Lesson(models.TextChoices):
        TUTORIAL = "tutorial"
        GUIDE = "guide", "Field guide"

    game = models.ForeignKey(Game, models.CASCADE, related_name="tasks", db_index=False)
    name = models.CharField("imported id", max_length=500)
    text = models.TextField(blank=True)
    image = models.FileField(blank=True, max_length=2000)  # It may also be an address.
    items = models.JSONField(default=dict, blank=True, help_text="By kind, those of other kinds.")
    candidates = models.JSONField(default=list, blank=True)
    data = models.JSONField("imported columns", default=dict, blank=True)
    truth = models.TextField(blank=True, help_text="An expert's answer.")
    # A digest of the files that it was imported from, by which a later import knows them again.
    fingerprint = models.CharField(max_length=32, blank=True, default="", editable=False)

    lesson = models.CharField(
        "shown in",
        max_length=10,
        blank=True,
        choices=Lesson,
        help_text="An expert control that teaches players is no longer dealt.",
    )
    explanation = models.TextField(blank=True, help_text="Tells players why it has its label.")

    # Dealing uses these: the task's number in its pool, and how many open rounds are asking it.
    seq = models.BigIntegerField()
    out = models.IntegerField(default=0)

    # Aggregation writes these, which are the fields of a TaskState.
    status = models.CharField(
        max_length=10, choices={s.value: s.value for s in Status}, default=Status.OPEN.value
    )
    label = models.TextField(blank=True)
    pool = models.TextField(blank=True, default=OPEN_POOL)
    review = models.CharField(max_length=20, blank=True, choices={r.value: r.value for r in Review})
    scores = models.JSONField(default=dict)
    top = models.FloatField(default=0)
    votes = models.JSONField(default=dict)
    answers = models.IntegerField(default=0)
    needs = models.IntegerField(default=0)
    passes = models.IntegerField(default=0)
    flags = models.IntegerField(default=0)
    misses = models.CharField(max_length=5, blank=True)
    solved_in = models.IntegerField(null=True)
    decided = models.BooleanField(default=False)
    ballots = models.JSONField(default=list)
    accepted = models.BooleanField(default=False)
    same_device_votes = models.JSONField(default=dict)

    revision = models.BigIntegerField(default=0, help_text="The game's, at its last new result.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["game", "name"], name="task_name_once")]
        indexes = [
            models.Index(fields=["game", "seq"], condition=NEEDS_REVIEW, name="task_review"),
            models.Index(fields=["game", "pool", "seq"], name="task_dealing"),
            models.Index(fields=["game", "revision", "id"], name="task_changes"),
            models.Index(
                fields=["game", "fingerprint"],
                condition=models.Q(fingerprint__gt=""),
                name="task_fingerprints",
            ),
            models.Index(
                fields=["game", "seq"], condition=models.Q(lesson__gt=""), name="task_lessons"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def state(self) -> TaskState:
        """A copy, for a rule to change."""
        return TaskState(*[v.copy() if type(v) in (dict, list) else v for v in read_state(self)])

    @state.setter
    def state(self, state: TaskState) -> None:
        for name in TASK_FIELDS:
            setattr(self, name, getattr(state, name))


class TaskFile(models.Model):
    """Leads from a stored file's name to each task that shows it, whatever its kind of item."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="files")
    name = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["name"], name="task_file_name")]

    def __str__(self) -> str:
        return self.name


class LinkingGame(models.Model):
    """A game with images that stay on other sites, which its pages must be allowed to load."""

    game = models.OneToOneField(Game, models.CASCADE, primary_key=True, related_name="+")

    def __str__(self) -> str:
        return str(self.game)


class ImageScale(models.Model):
    """How a game's pictures of one kind, with more than 8 bits, are stretched to 256 greys."""

    game = models.ForeignKey(Game, models.CASCADE, related_name="image_scales")
    kind = models.CharField(max_length=50)
    scale = models.JSONField()

    def __str__(self) -> str:
        return self.kind


class Upload(models.Model):
    """A file that a designer sent, on its way through preview and import."""

    class State(models.TextChoices):
        CHECKING = "checking"
        PREVIEWED = "previewed"
        IMPORTING = "importing"
        DONE = "done"

    game = models.ForeignKey(Game, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    token = models.UUIDField(default=uuid4, editable=False)
    state = models.CharField(max_length=10, choices=State, default=State.CHECKING)
    turn = models.IntegerField(default=0, help_text="Rises with each preview or import asked for.")
    choices = models.JSONField(default=dict)
    report = models.JSONField(default=dict)
    touched_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.name

    @property
    def folder(self) -> str:
        """A folder in the private storage, because the file holds the answers to controls."""
        return f"uploads/{self.token.hex}"

    @property
    def file(self) -> str:
        return f"{self.folder}/{self.name}"

    @property
    def rejected_file(self) -> str:
        return f"{self.folder}-rejected.csv"

    @property
    def is_busy(self) -> bool:
        return self.state in (self.State.CHECKING, self.State.IMPORTING)

    def remove_source(self) -> None:
        for name in (self.file, self.folder):
            storages["private"].delete(name)

    def remove_files(self) -> None:
        self.remove_source()
        storages["private"].delete(self.rejected_file)
