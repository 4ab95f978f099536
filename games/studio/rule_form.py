"""Forms for the settings of every registered rule and kind of question.

Their classes are made for each request, since other apps register theirs after this is imported.
"""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, JsonResponse
from django.urls import reverse

from games.catalog.models import Game, plain_text
from games.catalog.setting_fields import setting_field
from games.inference.questions import QUESTIONS
from games.inference.rules import RULES, Rule
from games.inference.rules.paper import PaperRule, agreeing_for, steps_for
from games.inference.settings import SETTINGS
from games.studio.stale_pages import MergingForm

ROUND_FIELDS = ["round_size", "controls_per_round"]


def kind_fields() -> list[str]:
    return list(dict.fromkeys(name for kind in QUESTIONS.values() for name in kind.settings()))


def rule_fields() -> list[str]:
    """The choice of rule, each rule's own settings, and those that all rules have."""
    common = Rule.settings()
    own = [name for rule in RULES.values() for name in rule.settings() if name not in common]
    shared = [name for name in common if name not in ROUND_FIELDS]
    return ["rule_name", "agreeing", *dict.fromkeys(own), *shared]


def fields_used(choice: str, value: str) -> list[str]:
    if choice == "rule_name":
        rule = RULES[value]
        return [*rule.settings(), *(["agreeing"] if issubclass(rule, PaperRule) else [])]
    return [*QUESTIONS[value].settings(), *(["labels"] if QUESTIONS[value].fewest_labels else [])]


class ChooserSelect(forms.Select):
    """Each rule or kind names the fields that it uses, and rule.js hides the others."""

    def create_option(self, name: str, value: Any, *args: Any, **options: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **options)
        option["attrs"]["data-uses"] = " ".join(fields_used(name, value))
        return option


def form_field(name: str) -> Any:
    if name not in SETTINGS:
        return setting_field(name).formfield(widget=ChooserSelect)
    field: Any = setting_field(name).formfield()
    if isinstance(field.widget, forms.Textarea):
        field.widget.attrs |= {"rows": 3, "class": "vLargeTextField"}
    return field


def with_fields(form: type["SettingsForm"], names: Iterable[Any]) -> Any:
    """The form, with a field for each of the names that is a setting, the rule or the kind."""
    known = {"kind_name", "rule_name", *SETTINGS}
    return type(form.__name__, (form,), {name: form_field(name) for name in names if name in known})


def form_for(form: type["SettingsForm"], names: list[str]) -> Any:
    return forms.modelform_factory(Game, with_fields(form, names), fields=names)


class SettingsForm(forms.ModelForm):
    """It reads and sets a game's settings, whether or not they have columns."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name in self.fields.keys() & SETTINGS.keys():
            self.initial[name] = self.instance.setting(name)
        # These may be hidden, and must not then keep the form from saving.
        self.kept_if_empty = {"kind_name", *kind_fields()} & {
            name for name, field in self.fields.items() if field.required
        }
        for name in self.kept_if_empty:
            self.fields[name].required = False

    def clean(self) -> Any:
        super().clean()
        data = self.cleaned_data
        for name in self.kept_if_empty & data.keys():
            if data[name] in (None, ""):
                data[name] = self.instance.setting(name)
        for name in data.keys() & SETTINGS.keys():
            stored = self.instance.setting(name)
            if isinstance(stored, str) and data[name] == plain_text(stored):
                data[name] = stored  # A form trims text, which would make "," of an unedited ", ".
        self.instance.set_settings({name: data[name] for name in data.keys() & SETTINGS.keys()})
        return data

    def add_error(self, field: str | None, error: Any) -> None:
        """The game may find fault with a setting that has no field here, so name it."""
        if not hasattr(error, "error_dict"):
            return super().add_error(field, error)
        for name, problems in error.message_dict.items():
            if name in SETTINGS and name not in self.fields:
                problems = [f"{name}: {problem}" for problem in problems]
            super().add_error(name if name in self.fields else None, ValidationError(problems))


class AgreeingForm(SettingsForm):
    """The number of agreeing answers stands for delta and the threshold.

    With `form.media` on the page, the element `#meaning` follows what the designer types.
    """

    agreeing = forms.IntegerField(
        label="How many agreeing answers",
        required=False,
        min_value=1,
        max_value=1000,
        help_text="So many careful players must agree to solve a task. More is surer, and slower.",
    )

    class Media:
        js = ["studio/rule.js"]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        game = self.instance
        self.initial["agreeing"] = agreeing_for(game.delta, game.threshold)
        dealing = {name: getattr(game, name) for name in ["kind_name", *ROUND_FIELDS]}
        address = reverse("admin:catalog_game_meaning", query=dealing)
        self.fields["agreeing"].widget.attrs["data-meaning"] = address

    def clean(self) -> Any:
        """A changed number sets delta and the threshold. If those changed too, all must agree."""
        super().clean()
        data, changed = self.cleaned_data, set(self.changed_data)
        if "agreeing" not in changed or not (wanted := data.get("agreeing")):
            return data
        if not changed & {"delta", "threshold"}:
            for name, value in steps_for(wanted).items():
                data[name] = value
                setattr(self.instance, name, value)  # The form may lack the field.
        elif {"delta", "threshold"} <= data.keys():
            found = agreeing_for(data["delta"], data["threshold"])
            if found not in (None, wanted):
                problem = f"This delta and threshold mean {found}. Change the number or them."
                self.add_error("agreeing", problem)
        return data


class RuleForm(MergingForm, AgreeingForm):
    """Once valid, `instance` holds the new settings, unsaved. Compare it to see what changed."""


def explain_rule(request: HttpRequest) -> JsonResponse:
    """What the settings in the query mean, and the fields that follow from them. Reads no game."""
    names = [*rule_fields(), *ROUND_FIELDS, "kind_name", *kind_fields()]
    defaults = {name: setting_field(name).default for name in names if name != "agreeing"}
    form = form_for(RuleForm, names)(defaults | request.GET.dict())
    if not form.is_valid():
        problems = (f"{field.label}: {error}" for field in form for error in field.errors)
        return JsonResponse({"words": " ".join(problems), "fields": {}})
    game = form.instance
    following: dict[str, Any] = {}
    if agreeing := form.cleaned_data["agreeing"]:
        following = steps_for(agreeing)
    elif "agreeing" not in request.GET:  # If it is empty, the designer is about to type another.
        following = {"agreeing": agreeing_for(game.delta, game.threshold)}
    return JsonResponse({"words": game.rule.in_words(), "fields": following})
