"""Users make and revoke their own keys. A superuser can revoke anyone's."""

from http import HTTPStatus
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from games.api.models import Key

KeyForm = forms.modelform_factory(Key, fields=["name"])


@admin.register(Key)
class KeyAdmin(admin.ModelAdmin):
    list_display = ["name", "user", "made_at", "used_on"]
    readonly_fields = ["user", "made_at", "used_on", "secret"]

    @admin.display(description="The key")
    def secret(self, key: Key) -> str:
        return "It is shown once, and not stored. If you have no copy, delete it and add another."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Key]:
        keys = Key.objects.order_by("-pk")
        return keys if request.user.is_superuser else keys.filter(user=request.user.pk)

    def has_view_permission(self, request: HttpRequest, obj: Key | None = None) -> bool:
        return True  # Anyone in the admin may, since get_queryset() decides which keys they see.

    has_module_permission = has_add_permission = has_delete_permission = has_view_permission

    def has_change_permission(self, request: HttpRequest, obj: Key | None = None) -> bool:
        return False

    def add_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        form = KeyForm(request.POST if request.method == "POST" else None)
        context = self.admin_site.each_context(request)
        context |= {"title": "New API key", "form": form, "opts": self.opts}
        if not form.is_valid():
            return render(request, "api/new_key.html", context)
        # The secret is shown in this response, because a message would be stored in the session.
        key, context["secret"] = Key.issue(user=request.user, **form.cleaned_data)
        response = render(request, "api/new_key.html", context, status=HTTPStatus.CREATED)
        # If the form is sent again, the browser is redirected to this address.
        response["Location"] = reverse("admin:api_key_change", args=[key.pk])
        return response
