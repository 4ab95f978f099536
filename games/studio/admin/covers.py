"""A game's cover, uploaded on its page."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.messages import WARNING
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse

from games.catalog.models import Game
from games.tasks.images import store_image
from games.tasks.items import ItemError

MAX_MEGABYTES = 30


class CoverForm(forms.ModelForm):
    def clean_cover(self) -> Any:
        cover = self.cleaned_data["cover"]
        if not isinstance(cover, UploadedFile):
            return cover
        stored = cover.stored  # type: ignore[attr-defined]
        if isinstance(stored, ItemError):
            raise ValidationError(f"“{cover.name}” cannot be the cover: {stored}.")
        return stored


class CoverAdmin(admin.ModelAdmin):
    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **options: Any
    ) -> HttpResponse:
        game = object_id and request.method == "POST" and self.get_object(request, object_id)
        files = [game.cover.name] if game and game.cover else []
        # The picture is stored before the page's transaction, which on SQLite holds up all play.
        upload: Any = request.FILES.get("cover")
        if upload is not None:
            try:
                upload.stored = store_cover(upload)
                files.append(upload.stored)
            except ItemError as error:
                upload.stored = error
        try:
            response = super().changeform_view(request, object_id, *args, **options)
            if upload is not None and response.status_code == 200:  # Browsers drop a chosen file.
                self.message_user(request, "Choose the cover again before you save.", WARNING)
            return response
        finally:
            for name in files:  # Delete the old cover if the save worked, or else the new one.
                if not Game.objects.filter(cover=name).exists():
                    default_storage.delete(name)


def store_cover(upload: UploadedFile) -> str:
    if (upload.size or 0) > MAX_MEGABYTES * 1_000_000:
        raise ItemError(f"the file is larger than {MAX_MEGABYTES} MB")
    return store_image(upload.read())
