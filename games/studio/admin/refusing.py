"""Showing a form again, with the reasons, when games.design refuses what it saved."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse

from games.design.changes import Refused


class RefusableForm(forms.ModelForm):
    refusal: Refused | None = None

    def clean(self) -> Any:
        for name, problems in self.refusal.message_dict.items() if self.refusal else ():
            self.add_error(name if name in self.fields else None, ValidationError(problems))
        return super().clean()


class RefusingAdmin(admin.ModelAdmin):
    """A change is checked once it is saved, since many rows together decide whether it may be.

    A refusal rolls that back, and the form is shown again with the reasons.
    """

    def changeform_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **options)
        except Refused as refusal:
            request.refusal = refusal  # type: ignore[attr-defined]
            return super().changeform_view(request, *args, **options)

    def get_form(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        form: Any = super().get_form(request, *args, **options)  # a new class for each request
        form.refusal = getattr(request, "refusal", None)
        return form
