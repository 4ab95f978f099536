"""A game's labels, edited on its page."""

from typing import Any
from uuid import uuid4

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.http import QueryDict

from games.catalog.models import MAX_LABELS, Game, Label
from games.design.labels import Search, name_problems, next_position, search_for, twins, why_kept
from games.studio.stale_pages import MergingForm, conflict


class LabelLines(forms.CharField):
    """A new game's labels, one a line."""

    widget = forms.Textarea({"rows": 6})

    def clean(self, value: Any) -> list[str]:
        names = [name for line in super().clean(value).splitlines() if (name := line.strip())]
        if len(names) > MAX_LABELS:
            raise ValidationError(f"A game has up to {MAX_LABELS} labels. These are {len(names)}.")
        for name in names:
            Label._meta.get_field("name").run_validators(name)
        if problems := twins(names):
            raise ValidationError(problems)
        return names


class LabelForm(MergingForm, forms.ModelForm):
    position = forms.IntegerField(
        required=False, min_value=0, max_value=9999, help_text="Lowest first. If empty, last."
    )

    class Meta:
        widgets = {"description": forms.Textarea({"rows": 2, "cols": 30})}

    def save(self, commit: bool = True) -> Any:
        if self.cleaned_data["position"] is None:
            self.instance.position = next_position(self.instance.game)
        return super().save(commit)


class LabelFormSet(forms.BaseInlineFormSet):
    searches: dict[int, Search]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.lost_edits: list[str] = []
        if self.is_bound and self.management_form.is_valid():
            self.drop_deleted_rows()

    def drop_deleted_rows(self) -> None:
        """Take out of the posted rows the labels that were deleted since the page was loaded."""
        posted: Any = self.data
        existing = {label.key for label in self.get_queryset()}
        rows = [self.add_prefix(number) for number in range(self.total_form_count())]
        saved_rows = rows[: self.initial_form_count()]
        gone = [row for row in saved_rows if posted.get(f"{row}-id") not in existing]
        if not gone:
            return
        for row in gone:
            form = self.form(posted, prefix=row)
            if form.shown_fingerprints and any(field.edited for field in form.merged_fields):
                self.lost_edits.append(posted.get(f"{row}-name", ""))
        kept = [row for row in rows if row not in gone]
        new_rows = {row: self.add_prefix(number) for number, row in enumerate(kept)}
        data = QueryDict(mutable=True)
        for name, values in posted.lists():
            row, dash, field_name = name.rpartition("-")
            if row not in gone:
                data.setlist(new_rows.get(row, row) + dash + field_name, values)
        data[self.add_prefix("TOTAL_FORMS")] = str(len(kept))
        data[self.add_prefix("INITIAL_FORMS")] = str(len(saved_rows) - len(gone))
        self.data = data
        del self.management_form  # It has cached the old counts.

    def clean(self) -> None:
        # This replaces Django's check for duplicates, which finds only names that match exactly.
        shown = [form.instance.pk for form in self.initial_forms]
        # An import may have added labels since the page was loaded.
        names = [label.name for label in self.queryset.exclude(pk__in=shown)]  # type: ignore[union-attr]
        problems: list[Any] = [conflict(f"“{name}” was deleted") for name in self.lost_edits]
        for form in self.forms:
            if form.cleaned_data.get("DELETE"):
                if form.changed_elsewhere():
                    problems.append(conflict(f"the label “{form.initial['name']}” was edited"))
                problems += why_kept(form.instance.pk, self.searches.get(form.instance.pk))
            elif name := form.cleaned_data.get("name"):
                names.append(name)
        if problems := problems + name_problems(self.instance, names):
            raise ValidationError(problems)

    def save(self, commit: bool = True) -> Any:
        # Free the old names first, so that two labels can swap theirs.
        for form in self.initial_forms:
            if {"name", "DELETE"} & set(form.changed_data):
                Label.objects.filter(pk=form.instance.pk).update(name=uuid4().hex)
        return super().save(commit)


def search_for_deleted(game: Game, posted: Any) -> dict[int, Search]:
    """Search for uses of each label that the form would delete. The keys are the labels' ids."""
    rows = (name.removesuffix("DELETE") for name in posted if name.endswith("-DELETE"))
    keys = {posted.get(f"{row}id") for row in rows}
    return {label.pk: search_for(label) for label in game.labels.all() if label.key in keys}


class LabelInline(admin.TabularInline):
    model = Label
    form = LabelForm
    formset = LabelFormSet
    fields = ["name", "description", "position"]
    max_num = MAX_LABELS
    extra = 0

    def has_view_permission(self, request: Any, obj: Any = None) -> bool:
        return True  # Whoever may open the game's settings may edit its labels.

    has_add_permission = has_change_permission = has_delete_permission = has_view_permission

    def get_formset(self, request: Any, obj: Any = None, **options: Any) -> Any:
        formset: Any = super().get_formset(request, obj, validate_max=True, **options)
        formset.searches = getattr(request, "label_searches", {})  # The class is this request's.
        return formset
