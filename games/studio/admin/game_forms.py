"""A game's forms: for a new one, one not yet played, and one whose rule has scored answers."""

from itertools import chain, count
from typing import Any

from django import forms
from django.contrib.admin.widgets import AdminFileWidget
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils.text import slugify

from games.catalog.models import FormerSlug, Game
from games.design.changes import RESCORED
from games.design.settings_file import MAX_BYTES, PRESETS, Settings, in_sentences, read_settings
from games.inference.questions import QUESTIONS
from games.studio.admin.covers import CoverForm
from games.studio.admin.labels import LabelLines
from games.studio.admin.mixins import RefusableForm
from games.studio.rule_form import AgreeingForm, SettingsForm
from games.tables.names import fold


class NewGameForm(AgreeingForm):
    start = forms.ChoiceField(
        label="Start from",
        required=False,
        choices={"": "Nothing", **PRESETS, "file": "A settings file"},
        help_text="A preset or a file gives the question, labels and rule. You can change them.",
    )
    settings_file = forms.FileField(required=False, widget=forms.FileInput({"accept": ".toml"}))
    label_lines = LabelLines(
        label="Labels",
        required=False,
        help_text="The answers that players choose from, one a line. "
        "Leave this empty if your import names them.",
    )
    settings: Settings | None = None

    def clean(self) -> Any:
        data = super().clean()
        kind = QUESTIONS[data.get("kind_name", self.instance.kind_name)]()
        if data.get("start") or not kind.fewest_labels:  # The field is hidden.
            data["label_lines"] = []
        elif 0 < len(data.get("label_lines", [])) < kind.fewest_labels:
            self.add_error("label_lines", "Give at least two labels, each on a line of its own.")
        for problem in kind.label_problems(data.get("label_lines", [])):
            self.add_error("label_lines", problem)
        return data

    def _post_clean(self) -> None:
        super()._post_clean()  # type: ignore[misc]
        if self.errors or not (source := self.cleaned_data["start"]):
            return
        try:
            if source == "file":
                if not (upload := self.cleaned_data["settings_file"]):
                    raise ValidationError("Choose a file.")
                source = upload.read(MAX_BYTES + 1)
            self.settings = read_settings(source)
            self.settings.apply(self.instance)
        except ValidationError as error:
            self.add_error("start", ValidationError(in_sentences(error)))
        self.instance.name = self.cleaned_data["name"]

    def save(self, commit: bool = True) -> Any:
        self.instance.slug = free_slug(self.instance.name)
        return super().save(commit)

    def _save_m2m(self) -> None:
        if self.settings:
            self.settings.save_labels(self.instance)
        for position, name in enumerate(self.cleaned_data["label_lines"]):
            self.instance.labels.create(name=name, position=position)


def free_slug(name: str) -> str:
    stem = slugify(name)[:40].strip("-") or "game"
    slugs = chain([stem], (f"{stem}-{number}" for number in count(2)))
    games = Game.objects.filter(deleted=False)
    return next(s for s in slugs if not games.filter(Q(slug=s) | Q(former_slugs__slug=s)).exists())


class GameForm(SettingsForm, CoverForm, RefusableForm):
    shown_columns = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Imported columns that players see on the card.",
    )
    ended_slugs = forms.ModelMultipleChoiceField(
        FormerSlug.objects.none(),
        label="End old links",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Links with these earlier slugs lead here. Tick one to make it stop working.",
    )
    rescore = forms.BooleanField(
        label="Score again if labels are added or deleted", required=False, help_text=RESCORED
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        game = self.instance
        # A preset may show a column that is yet to be imported.
        columns = map(fold, [*game.columns, *game.shown_columns])
        field: Any = self.fields["shown_columns"]
        field.choices = {column: column for column in columns if not game.hides(column)}
        if not field.choices:
            field.help_text += " There is none yet."
        self.fields["ended_slugs"].queryset = game.former_slugs.all()  # type: ignore[attr-defined]

    def _save_m2m(self) -> None:
        self.cleaned_data["ended_slugs"].delete()

    class Meta:
        widgets = {
            "description": forms.Textarea({"rows": 3}),
            "accent": forms.ColorInput(),
            "cover": AdminFileWidget({"accept": "image/*"}),
        }


class UnplayedGameForm(GameForm, AgreeingForm):
    pass
