"""Refusing a change that would leave an open game unplayable."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from games.design.readiness import Unplayable


class RefusableForm(forms.ModelForm):
    refusal = ""
    refused_field: str

    def clean(self) -> Any:
        if self.refusal:
            self.add_error(self.refused_field, self.refusal)
        return super().clean()


class RefusingAdmin(admin.ModelAdmin):
    """Readiness depends on many rows together, so it is checked on what was saved.

    A refusal rolls that back, and the form is shown again with the reasons.
    """

    def changeform_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **options)
        except Unplayable as refusal:
            request.refusal = str(refusal)  # type: ignore[attr-defined]
            return super().changeform_view(request, *args, **options)

    def get_form(self, request: HttpRequest, *args: Any, **options: Any) -> Any:
        form: Any = super().get_form(request, *args, **options)  # a new class for each request
        form.refusal = getattr(request, "refusal", "")
        return form
