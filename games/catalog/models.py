from contextlib import AbstractContextManager
from dataclasses import fields
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models, transaction
from django.dispatch import Signal
from django.urls import reverse
from django.utils import timezone
from django.utils.text import normalize_newlines

from games.catalog.tiles import validate_tile_url
from games.db.transactions import locked_row
from games.inference.questions import QUESTIONS
from games.inference.questions.base import Question
from games.inference.rules import RULES
from games.inference.rules.adaptive import AdaptiveRule
from games.inference.rules.base import Rule
from games.inference.rules.paper import PaperRule, Promotion, Reliability
from games.tables.names import fold

DEALING_SETTINGS = {"round_size", "controls_per_round"}
MAX_LABELS = 200

# game: a label was added or deleted.
labels_changed = Signal()


def plain_text(text: str) -> str:
    """The text as a form gives it back."""
    return normalize_newlines(text).strip()


def question_kinds() -> dict[str, str]:
    return {kind: question.title for kind, question in QUESTIONS.items()}


class Game(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"

    name = models.CharField(max_length=100)
    slug = models.SlugField(unique=True, help_text="The game's name in its link and in commands.")
    question = models.CharField(
        max_length=200, default="Which label fits best?", help_text="Shown on every card."
    )
    kind_name = models.CharField(
        "players answer with", max_length=20, choices=question_kinds, default="single"
    )
    max_length = models.PositiveSmallIntegerField(
        "longest word",
        default=Question.max_length,
        validators=[MinValueValidator(1), MaxValueValidator(200)],
        help_text="In characters.",
    )
    blocked_words = models.TextField(blank=True, help_text="Players cannot give these. One a line.")
    description = models.TextField(blank=True, help_text="Tells players what their play is for.")
    state = models.CharField(
        max_length=10,
        choices=State,
        default=State.DRAFT,
        help_text="Players cannot see a draft. A paused game deals no new rounds.",
    )

    listed = models.BooleanField(
        default=True, help_text="On the home page. An unlisted game is for those with its link."
    )
    sign_in_required = models.BooleanField(default=False, help_text="Guests cannot play.")
    consent = models.TextField(
        "consent text",
        blank=True,
        help_text="Players must agree to it before they play, and again whenever you change it.",
    )
    show_leaderboards = models.BooleanField(default=True)
    accent = models.CharField(
        "accent colour",
        max_length=7,
        default="#6246ea",
        validators=[RegexValidator(r"^#[0-9a-fA-F]{6}\Z", "Give a colour such as #6246ea.")],
    )
    cover = models.FileField(blank=True, help_text="A picture for the home page and the game's.")

    shown_columns = models.JSONField(
        default=list, blank=True, help_text="Imported columns that players see on the card."
    )
    show_place = models.BooleanField(
        "show places beside other items",
        default=False,
        help_text="Players then see where each picture, recording or text is from, on a map. "
        "A place that is a task's only item is always shown.",
    )
    tile_url = models.CharField(
        "map tile address",
        max_length=500,
        blank=True,
        validators=[validate_tile_url],
        help_text="Such as https://tile.openstreetmap.org/{z}/{x}/{y}.png. That site sees the "
        "players' visits. If empty, maps show only a grid of coordinates.",
    )
    tile_credit = models.CharField(
        "map credit", max_length=200, blank=True, help_text="As the tiles' provider asks for it."
    )

    round_size = models.PositiveSmallIntegerField(
        default=6,
        validators=[MinValueValidator(1), MaxValueValidator(50)],
        help_text="Cards in a round, controls included.",
    )
    controls_per_round = models.PositiveSmallIntegerField(
        default=2, help_text="With 0, every round has full weight."
    )

    round_seconds = models.PositiveSmallIntegerField(
        "round timer",
        null=True,
        blank=True,
        validators=[MinValueValidator(5), MaxValueValidator(600)],
        help_text="Seconds for a whole round. If empty, players take their time.",
    )

    rule_name = models.CharField(
        "rule",
        max_length=12,
        choices={
            "paper": "paper: a set number of agreeing answers",
            "adaptive": "adaptive: as few answers as each task needs",
        },
        default="paper",
    )
    certainty = models.FloatField(
        default=AdaptiveRule.certainty,
        help_text="A task is solved when more players would agree with this chance. "
        "Higher takes more answers.",
    )
    reliability = models.CharField(
        max_length=12,
        choices={
            Reliability.EXPONENTIAL.value: "exp(-alpha * errors)",
            Reliability.LINEAR.value: "1 - errors / controls",
        },
        default=Reliability.EXPONENTIAL.value,
        help_text="How a round's wrong controls lower the weight of its answers.",
    )
    alpha = models.FloatField(
        default=PaperRule.alpha, help_text="At 0.7, each wrong control halves a round's weight."
    )
    delta = models.FloatField(
        default=PaperRule.delta,
        help_text="What a careful answer adds to its label's score. For p agreeing answers, 1/p.",
    )
    threshold = models.FloatField(
        default=PaperRule.threshold,
        help_text="A task is solved when a score passes this. Usually 1 - delta/2.",
    )
    decrement = models.FloatField(
        default=PaperRule.decrement,
        help_text="What a careful answer takes from the other labels' scores.",
    )
    promotion = models.CharField(
        max_length=12,
        choices={
            Promotion.UNANIMOUS.value: "Those solved without dissent",
            Promotion.ALL.value: "All, as in the paper",
            Promotion.NONE.value: "None",
        },
        default=Promotion.UNANIMOUS.value,
        help_text="Which solved tasks become controls.",
    )
    answer_cap = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        help_text="A task still open after this many answers is disputed. "
        f"If empty, five times the agreeing answers, or {AdaptiveRule.default_cap} if adaptive.",
    )
    min_seconds = models.FloatField(
        "minimum seconds a card",
        default=PaperRule.min_seconds,
        help_text="A round whose median card took less weighs nothing.",
    )

    deleted = models.BooleanField(default=False, editable=False)  # and waiting for its job
    changed_at = models.DateTimeField(default=timezone.now, editable=False)
    # The rounds up to this number closed under release 0.1.0. They keep the weights that it gave
    # them until the rule is changed, so that an upgrade changes no label.
    first_release_rounds = models.IntegerField(default=0, editable=False)

    # Kept by imports and play, under the game's lock. The task counts leave out expert controls.
    columns = models.JSONField(default=list, editable=False)
    hidden_columns = models.JSONField(default=list, editable=False)
    item_kinds = models.JSONField(default=list, editable=False)  # that any task has; "image" too
    last_seq = models.BigIntegerField(default=0, editable=False)
    rounds_closed = models.IntegerField(default=0, editable=False)
    edits = models.BigIntegerField(default=0, editable=False)  # to tasks, other than by a round
    tasks_total = models.IntegerField(default=0, editable=False)
    tasks_open = models.IntegerField(default=0, editable=False)
    tasks_solved = models.IntegerField(default=0, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        """Save the settings. A counter is written only if named, since play may have moved it."""
        if not self._state.adding and options.get("update_fields") is None:
            self.changed_at = timezone.now()
            names = [f.name for f in self._meta.fields if f.editable and not f.primary_key]
            options["update_fields"] = [*names, "changed_at"]
        if self._state.adding or "slug" in options["update_fields"]:
            with transaction.atomic():
                self.remember_former_slug()
                super().save(**options)
        else:
            super().save(**options)

    def get_absolute_url(self) -> str:
        return _address(self.slug)

    def remember_former_slug(self) -> None:
        FormerSlug.objects.filter(slug=self.slug).delete()  # a slug in use leads nowhere else
        stored = Game.objects.filter(pk=self.pk).exclude(slug=self.slug)
        if slug := stored.values_list("slug", flat=True).first():
            self.former_slugs.create(slug=slug)

    def clean(self) -> None:
        if problems := self.rule.problems():
            raise ValidationError(problems)
        self.clean_slug_is_free()
        self.clean_unused_settings()
        self.clean_shown_columns()
        self.keep_consent_wording()

    def clean_slug_is_free(self) -> None:
        """Or another game's printed links would lead here."""
        if FormerSlug.objects.filter(slug=self.slug).exclude(game=self.pk).exists():
            problem = "Another game had this slug, and its old links still lead to that game."
            raise ValidationError({"slug": problem})

    def clean_unused_settings(self) -> None:
        """The other rule's settings must work too: the evaluation reads delta under any rule.

        Forms hide those fields, so the problem is shown at the choice of rule.
        """
        for rule_name in RULES.keys() - {self.rule_name}:
            unused = set(_settings_of(rule_name)) - set(_settings_of(self.rule_name))
            for name, (works, reason) in self.rule_named(rule_name).checks().items():
                if name in unused and not works:
                    problem = f"The {rule_name} rule's {name} is kept, so it must be valid too."
                    advice = f"Choose “{rule_name}” to correct it."
                    raise ValidationError({"rule_name": f"{problem} {reason} {advice}"})

    def keep_consent_wording(self) -> None:
        """Players agree to an exact text, so other line ends or outer blanks must not alter it."""
        stored = Game.objects.filter(pk=self.pk).values_list("consent", flat=True)
        if self.pk and self.consent and plain_text(self.consent) == plain_text(stored[0]):
            self.consent = stored[0]

    def clean_shown_columns(self) -> None:
        names = self.shown_columns or []
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise ValidationError({"shown_columns": "Give a list of column names."})
        self.shown_columns = list(dict.fromkeys(filter(None, map(fold, names))))
        for name in filter(self.hides, self.shown_columns):
            problem = f"The column {name!r} holds the known answers or files' paths"
            raise ValidationError({"shown_columns": f"{problem}, so it cannot be shown."})

    def hides(self, column: str) -> bool:
        """Whether an import has taken known answers, or files' paths, from this column."""
        return column == "truth" or column in self.hidden_columns

    def touch(self) -> None:
        """Tell every process that what it holds of this game is out of date."""
        self.changed_at = timezone.now()
        self.save(update_fields=["changed_at"])

    @property
    def revision(self) -> int:
        """Moves only under the game's lock, so revisions are committed in their order."""
        return self.rounds_closed + self.edits

    def revise(self) -> int:
        """A new revision for the tasks that this transaction changes. A close has one already."""
        self.edits += 1
        self.save(update_fields=["edits"])
        return self.revision

    @property
    def rule(self) -> Rule:
        return self.rule_named(self.rule_name)

    def rule_named(self, rule_name: str) -> Rule:
        chosen = {name: getattr(self, name) for name in _settings_of(rule_name)}
        kind = self.kind
        return RULES[rule_name](labels=tuple(kind.strata), question=kind, **chosen)

    @property
    def kind(self) -> Question:
        return QUESTIONS[self.kind_name](self.label_names, self.max_length, self.blocked_words)

    @property
    def scoring_settings(self) -> set[str]:
        """Those whose change changes what past rounds come to."""
        return {"rule_name", *_settings_of(self.rule_name)} - DEALING_SETTINGS

    @property
    def label_names(self) -> dict[str, str]:
        """Each label's name by its key, in the designer's order."""
        return _label_names(self.pk, self.changed_at)

    @property
    def percent_solved(self) -> int:
        return 100 * self.tasks_solved // max(1, self.tasks_total)


class FormerSlug(models.Model):
    game = models.ForeignKey(Game, models.CASCADE, related_name="former_slugs")
    slug = models.SlugField(unique=True)

    def __str__(self) -> str:
        return self.slug


class Label(models.Model):
    """Tasks and cards hold a label's key, so a label can be renamed and moved."""

    game = models.ForeignKey(Game, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=100)
    description = models.TextField(
        blank=True, help_text="How to recognise it, for the field guide."
    )
    position = models.PositiveSmallIntegerField(default=0, help_text="Lowest first.")

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["game", "name"], name="label_name_once")]

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        added = self._state.adding
        super().save(**options)
        self.game.touch()
        if added:
            labels_changed.send(Game, game=self.game)

    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        deleted = super().delete(*args, **options)
        self.game.touch()
        labels_changed.send(Game, game=self.game)
        return deleted

    @property
    def key(self) -> str:
        return str(self.pk)


class Membership(models.Model):
    class Role(models.TextChoices):
        OWNER = "owner"
        DESIGNER = "designer"
        REVIEWER = "reviewer"
        RESEARCHER = "researcher"

    game = models.ForeignKey(Game, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["game", "user"], name="one_role")]

    def __str__(self) -> str:
        return f"{self.user} as {self.role}"


@lru_cache(maxsize=256)
def _address(slug: str) -> str:
    return reverse("game", args=[slug])


@lru_cache
def _settings_of(rule_name: str) -> list[str]:
    return [
        field.name for field in fields(RULES[rule_name]) if field.name not in ("labels", "question")
    ]


@lru_cache(maxsize=256)
def _label_names(game_id: int, changed_at: object) -> dict[str, str]:
    return {label.key: label.name for label in Label.objects.filter(game_id=game_id)}


def locked_game(game_id: int, redoable: bool = False) -> AbstractContextManager[Game]:
    """A transaction that holds the game's lock, with the game as it is now. Keep it short."""
    return locked_row(Game, game_id, redoable)
