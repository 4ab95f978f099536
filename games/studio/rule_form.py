"""A game's rule as a form, in which "agreeing answers" stands for delta and the threshold."""

from typing import Any

from django import forms
from django.http import HttpRequest, JsonResponse
from django.urls import reverse

from games.catalog.models import DEALING_SETTINGS, Game
from games.inference.rules.paper import PaperRule, steps_for
from games.studio.stale_pages import MergingForm
from games.studio.wording import describe_rule

COMMON_FIELDS = ["rule_name", "answer_cap", "min_seconds"]
PAPER_FIELDS = ["delta", "threshold", "alpha", "reliability", "decrement", "promotion"]
ADAPTIVE_FIELDS = ["certainty"]
RULE_FIELDS = [*COMMON_FIELDS, *PAPER_FIELDS, *ADAPTIVE_FIELDS]


def agreeing_for(delta: float, threshold: float) -> int | None:
    rule = PaperRule(delta=delta, threshold=threshold)
    return None if rule.problems() else rule.agreeing


class AgreeingForm(forms.ModelForm):
    """With `form.media` on the page, the element `#meaning` follows what the designer types."""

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
        dealing = {name: getattr(game, name) for name in ["kind_name", *sorted(DEALING_SETTINGS)]}
        address = reverse("admin:catalog_game_meaning", query=dealing)
        self.fields["agreeing"].widget.attrs["data-meaning"] = address

    def clean(self) -> Any:
        """Whichever was changed leads. If both were, they must say the same."""
        super().clean()
        data, changed = self.cleaned_data, set(self.changed_data)
        if "agreeing" not in changed or not (wanted := data.get("agreeing")):
            return data
        if not changed & {"delta", "threshold"}:
            for name, value in steps_for(wanted).items():
                data[name] = value
                setattr(self.instance, name, value)  # the form may lack the field
        elif {"delta", "threshold"} <= data.keys():
            found = agreeing_for(data["delta"], data["threshold"])
            if found not in (None, wanted):
                problem = f"This delta and threshold mean {found}. Change the number or them."
                self.add_error("agreeing", problem)
        return data


class RuleForm(MergingForm, AgreeingForm):
    """Once valid, `instance` holds the new settings, unsaved. Compare it to see what changed."""

    class Meta:
        model = Game
        fields = ["rule_name", "agreeing", *RULE_FIELDS[1:]]


class MeaningForm(RuleForm):
    class Meta(RuleForm.Meta):
        fields = [*RuleForm.Meta.fields, *DEALING_SETTINGS, "kind_name"]


def explain_rule(request: HttpRequest) -> JsonResponse:
    """What the settings in the query mean, and the fields that follow from them. Reads no game."""
    form = MeaningForm(forms.model_to_dict(Game()) | request.GET.dict())
    if not form.is_valid():
        problems = (f"{field.label}: {error}" for field in form for error in field.errors)
        return JsonResponse({"words": " ".join(problems), "fields": {}})
    game = form.instance
    following: dict[str, Any] = {}
    if agreeing := form.cleaned_data["agreeing"]:
        following = steps_for(agreeing)
    elif "agreeing" not in request.GET:  # if it is empty, the designer is about to type another
        following = {"agreeing": agreeing_for(game.delta, game.threshold)}
    return JsonResponse({"words": describe_rule(game), "fields": following})
