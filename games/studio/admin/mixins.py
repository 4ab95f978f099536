"""Making Django's own admin pages obey the user's roles and the checks in games.design."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from games.catalog.roles import Ability, games_for, may
from games.design.changes import Refused


class GameFilter(admin.SimpleListFilter):
    title = parameter_name = "game"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        games = games_for(request.user, model_admin.needs)
        return [(str(pk), name) for pk, name in games.values_list("pk", "name")]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if (game := self.value()) is None:
            return queryset
        return queryset.filter(game=game) if game in dict(self.lookup_choices) else queryset.none()


class PerGame(admin.ModelAdmin):
    """For a model with a `game`. Roles decide, and Django's permissions for the model do not."""

    needs = Ability.DESIGN

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        games = games_for(request.user, self.needs).values_list("pk", flat=True)
        return super().get_queryset(request).filter(game__in=list(games))

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser or may(request.user, self.needs, obj and obj.game_id)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return may(request.user, Ability.DESIGN, obj and obj.game_id)

    has_add_permission = has_delete_permission = has_change_permission


class RefusableForm(forms.ModelForm):
    refusal: Refused | None = None

    def clean(self) -> Any:
        reasons = self.refusal.message_dict if self.refusal else {}
        for name, problems in reasons.items():
            self.add_error(name if name in self.fields else None, ValidationError(problems))
        return super().clean()


class RefusingAdmin(admin.ModelAdmin):
    """A change is checked after it is saved, since the check reads many rows together.

    A refusal rolls that back, and the form is shown again with the reasons.
    """

    def changeform_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **options)
        except Refused as refusal:
            request.refusal = refusal  # type: ignore[attr-defined]
            return super().changeform_view(request, *args, **options)

    def get_form(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        form: Any = super().get_form(request, *args, **options)  # The class is this request's.
        form.refusal = getattr(request, "refusal", None)
        return form
