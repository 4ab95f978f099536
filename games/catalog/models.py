from collections.abc import Mapping
from contextlib import AbstractContextManager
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
from games.inference.questions import QUESTIONS, Question
from games.inference.rules import RULES, Rule
from games.inference.settings import RESERVED_NAMES, SETTINGS, Configurable, NotInstalled
from games.tables.names import fold

MAX_LABELS = 200

# It is sent with `game`, when a label has been added or deleted.
labels_changed = Signal()


def plain_text(text: str) -> str:
    """The text as a form gives it back."""
    return normalize_newlines(text).strip()


def question_kinds() -> dict[str, str]:
    return {kind: question.title for kind, question in QUESTIONS.items()}


def rule_names() -> dict[str, str]:
    return {name: f"{name}: {rule.title}" for name, rule in RULES.items()}


def declared(name: str) -> dict[str, Any]:
    """The options of a setting's field, as its rule or its kind of question declares them."""
    setting = SETTINGS[name]
    return {
        "verbose_name": setting.label or None,
        "help_text": setting.help,
        "default": setting.default,
        "choices": setting.choices,
        "null": setting.optional,
        "blank": setting.optional or setting.default == "",
    }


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
        "players answer with", max_length=50, choices=question_kinds, default="single"
    )
    max_length = models.PositiveSmallIntegerField(**declared("max_length"))
    blocked_words = models.TextField(**declared("blocked_words"))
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

    round_size = models.PositiveSmallIntegerField(**declared("round_size"))
    controls_per_round = models.PositiveSmallIntegerField(**declared("controls_per_round"))
    round_seconds = models.PositiveSmallIntegerField(
        "round timer",
        null=True,
        blank=True,
        validators=[MinValueValidator(5), MaxValueValidator(600)],
        help_text="Seconds for a whole round. If empty, players take their time.",
    )

    rule_name = models.CharField("rule", max_length=50, choices=rule_names, default="paper")
    certainty = models.FloatField(**declared("certainty"))
    reliability = models.CharField(max_length=12, **declared("reliability"))
    alpha = models.FloatField(**declared("alpha"))
    delta = models.FloatField(**declared("delta"))
    threshold = models.FloatField(**declared("threshold"))
    decrement = models.FloatField(**declared("decrement"))
    promotion = models.CharField(max_length=12, **declared("promotion"))
    answer_cap = models.PositiveSmallIntegerField(**declared("answer_cap"))
    min_seconds = models.FloatField(**declared("min_seconds"))
    # Other apps' rules and kinds of question have no columns, and keep their settings here.
    extra_settings = models.JSONField(default=dict, editable=False)

    deleted = models.BooleanField(default=False, editable=False)  # A job will remove its rows.
    changed_at = models.DateTimeField(default=timezone.now, editable=False)
    # The rounds up to this number closed under release 0.1.0. They keep the weights that it gave
    # them until the rule is changed, so that an upgrade changes no label.
    first_release_rounds = models.IntegerField(default=0, editable=False)

    # Kept by imports and play, under the game's lock. The task counts leave out expert controls.
    columns = models.JSONField(default=list, editable=False)
    hidden_columns = models.JSONField(default=list, editable=False)
    item_kinds = models.JSONField(default=list, editable=False)  # "image" counts as one.
    last_seq = models.BigIntegerField(default=0, editable=False)
    rounds_closed = models.IntegerField(default=0, editable=False)
    edits = models.BigIntegerField(default=0, editable=False)  # Changes to tasks outside rounds.
    tasks_total = models.IntegerField(default=0, editable=False)
    tasks_open = models.IntegerField(default=0, editable=False)
    tasks_solved = models.IntegerField(default=0, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        """Save the settings. A counter is written only if named, since play may have moved it."""
        if options.get("update_fields") is None:
            self.keep_defaults()
            if not self._state.adding:
                self.changed_at = timezone.now()
                options["update_fields"] = [*SETTING_COLUMNS, "changed_at"]
        if self._state.adding or "slug" in options["update_fields"]:
            with transaction.atomic():
                self.remember_former_slug()
                super().save(**options)
        else:
            super().save(**options)

    def get_absolute_url(self) -> str:
        return _address(self.slug)

    def remember_former_slug(self) -> None:
        FormerSlug.objects.filter(slug=self.slug).delete()  # A slug in use leads nowhere else.
        stored = Game.objects.filter(pk=self.pk).exclude(slug=self.slug)
        if slug := stored.values_list("slug", flat=True).first():
            self.former_slugs.create(slug=slug)

    def clean(self) -> None:
        if problems := self.kind.problems() | self.rule.problems():
            raise ValidationError(problems)
        self.keep_defaults()
        self.clean_slug_is_free()
        self.clean_unused_settings()
        self.clean_shown_columns()
        self.keep_consent_wording()

    def clean_slug_is_free(self) -> None:
        """A slug that another game once had would bring that game's printed links here."""
        if FormerSlug.objects.filter(slug=self.slug).exclude(game=self.pk).exists():
            problem = "Another game had this slug, and its old links still lead to that game."
            raise ValidationError({"slug": problem})

    def clean_unused_settings(self) -> None:
        """The other rules' settings must work too: the evaluation reads delta under any rule.

        Forms hide a rule's fields, so its problem is shown at the choice of rule.
        """
        for name, setting in SETTINGS.items():
            if not (reason := setting.problem(self.setting(name))):
                continue
            for rule in RULES.values():
                if name in rule.settings():
                    problem = f"The {rule.name} rule's {name} is kept, so it must be valid too."
                    advice = f"Choose “{rule.name}” to correct it."
                    raise ValidationError({"rule_name": f"{problem} {reason} {advice}"})
            raise ValidationError({name: reason})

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

    def setting(self, name: str) -> Any:
        """The value of a field, or of any registered rule's or kind's setting."""
        if name in COLUMNS:
            return getattr(self, name)
        return self.extra_settings.get(name, SETTINGS[name].default)

    def set_settings(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            if name in COLUMNS:
                setattr(self, name, value)
            elif value != self.setting(name):  # A copy of the game must not share the change.
                self.extra_settings = self.extra_settings | {name: value}

    def keep_defaults(self) -> None:
        """Store the defaults in use, so that an app's next release cannot change past scores."""
        for chosen in filter(None, [QUESTIONS.get(self.kind_name), RULES.get(self.rule_name)]):
            extra = {name: self.setting(name) for name in chosen.settings() if name not in COLUMNS}
            self.extra_settings = self.extra_settings | extra

    def values_for(self, owner: type[Configurable]) -> dict[str, Any]:
        """It runs for every answer, so a column is read without a call to `setting`."""
        values = {}
        for name in owner.settings():
            values[name] = getattr(self, name) if name in COLUMNS else self.setting(name)
        return values

    @property
    def rule(self) -> Rule:
        if not (rule := RULES.get(self.rule_name)):
            raise self.not_installed(f"the rule “{self.rule_name}”")
        kind = self.kind
        return rule(labels=tuple(kind.strata), question=kind, **self.values_for(rule))

    @property
    def kind(self) -> Question:
        if not (kind := QUESTIONS.get(self.kind_name)):
            raise self.not_installed(f"the kind of question “{self.kind_name}”")
        return kind(self.label_names, **self.values_for(kind))

    def not_installed(self, what: str) -> NotInstalled:
        return NotInstalled(
            f"The game “{self.slug}” needs {what}, which this site does not have. "
            "Nothing is lost: name its app in GWAP_APPS again, and restart."
        )

    @property
    def scoring_settings(self) -> list[str]:
        """Changing one of these would change the results of past rounds."""
        in_use = self.rule.settings() | self.kind.settings()
        return ["rule_name", *(name for name, each in in_use.items() if each.affects_scoring)]

    @property
    def fixed_settings(self) -> list[str]:
        """Those that can now be changed only by scoring every answer again."""
        return self.scoring_settings if self.rounds_closed else []

    @property
    def label_names(self) -> dict[str, str]:
        """Each label's name by its key, in the designer's order."""
        return _label_names(self.pk, self.changed_at)


COLUMNS = {field.name for field in Game._meta.fields}
SETTING_COLUMNS = [  # The others are counters and such, which imports and play keep.
    *(field.name for field in Game._meta.fields if field.editable and not field.primary_key),
    "extra_settings",
]
RESERVED_NAMES.update(COLUMNS)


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


@lru_cache(maxsize=256)
def _label_names(game_id: int, changed_at: object) -> dict[str, str]:
    return {label.key: label.name for label in Label.objects.filter(game_id=game_id)}


def locked_game(game_id: int, redoable: bool = False) -> AbstractContextManager[Game]:
    """A transaction that holds the game's lock, with the game as it is now. Keep it short."""
    return locked_row(Game, game_id, redoable)
