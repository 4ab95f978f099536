"""Downloading a game's settings, and loading a file or a preset."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header

from games.catalog.models import Game, locked_game
from games.catalog.roles import Ability
from games.design.settings_file import (
    MAX_BYTES,
    PRESETS,
    dump_settings,
    in_sentences,
    load_settings,
    read_settings,
    settings_table,
)
from games.studio.game_pages import game_page, log, render_page
from games.studio.stale_pages import changed_since, conflict, fingerprints_input


class LoadForm(forms.Form):
    file = forms.FileField(
        label="A settings file", required=False, widget=forms.FileInput({"accept": ".toml"})
    )
    preset = forms.ChoiceField(label="Or a preset", required=False, choices={"": "None"} | PRESETS)

    def clean(self) -> Any:
        file, preset = self.cleaned_data.get("file"), self.cleaned_data.get("preset")
        if bool(file) == bool(preset):
            raise ValidationError("Choose either a file or a preset.")
        return {"source": file.read(MAX_BYTES + 1) if file else preset}


@game_page("settings-file/", Ability.DESIGN)
def settings_file(request: HttpRequest, game: Game) -> HttpResponse:
    form = LoadForm(request.POST, request.FILES) if request.method == "POST" else LoadForm()
    if form.is_valid():
        try:
            settings = read_settings(form.cleaned_data["source"])
            with locked_game(game.pk) as present:
                elsewhere = changed_since(request.POST, settings_table(present))
                changed = load_settings(game, settings)
                if undone := ", ".join(key for key in changed if key in elsewhere):
                    raise conflict(f"settings that this would replace were changed: {undone}")
        except ValidationError as error:
            form.add_error(None, ValidationError(in_sentences(error)))
        else:
            message = f"Loaded settings. Changed: {', '.join(changed) or 'nothing'}."
            log(request.user, game, message)
            messages.success(request, message)
            return redirect(request.path)
    context = {"form": form, "fingerprints": fingerprints_input(settings_table(game))}
    return render_page(request, game, "settings_file", title="Settings file", **context)


@game_page("settings-file/download/", Ability.DESIGN)
def settings_download(request: HttpRequest, game: Game) -> HttpResponse:
    saved_as = {"Content-Disposition": content_disposition_header(True, f"{game.slug}.toml")}
    return HttpResponse(dump_settings(game), "application/toml; charset=utf-8", headers=saved_as)
