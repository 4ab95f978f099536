"""A game's page of downloads."""

from typing import Any

from django.core.exceptions import BadRequest, ValidationError
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from games.catalog.models import Game
from games.catalog.roles import Ability
from games.datasets.exports import choices_of
from games.datasets.jobs import request_export, status_of_export
from games.datasets.publishing import unfit_in
from games.studio.game_pages import game_page, render_page

ABOUT = {
    "labels": "One row for each task: its label, status, scores and imported columns.",
    "answers": "One row for each answer, with the player under a pseudonym.",
    "links": "One row for each candidate or typed word of each task, ranked by its score.",
    "bundle": "The tables in one ZIP, with a data card, Croissant metadata and checksums.",
}
FORMAT_NAMES = {
    "csv": "CSV",
    "jsonl": "JSON Lines",
    "parquet": "Parquet",
    "geojson": "GeoJSON",
    "jsonld": "JSON-LD (solved links)",
    "zip": "ZIP",
}


@game_page("exports/", Ability.DOWNLOAD)
def exports(request: HttpRequest, game: Game) -> HttpResponse:
    if request.method == "POST":
        try:
            request_export(game, request.POST.get("what", ""), request.POST.get("format", ""))
        except ValidationError as error:
            raise BadRequest(" ".join(error.messages)) from error
        return redirect(request.path)

    tables = [
        {
            "what": what,
            "about": ABOUT[what],
            "formats": {format: FORMAT_NAMES[format] for format in formats},
            **state_of(game, what),
        }
        for what, formats in choices_of(game).items()
    ]
    busy = any(table["busy"] for table in tables)
    return render_page(request, game, "exports", title="Export", tables=tables, awaits_job=busy)


@game_page("exports/<int:export_id>/", Ability.DOWNLOAD)
def download(request: HttpRequest, game: Game, export_id: int) -> FileResponse:
    export = get_object_or_404(game.exports, pk=export_id)
    try:
        return FileResponse(export.open(), as_attachment=True, filename=str(export))
    except FileNotFoundError:
        raise Http404("The file is not there. Export again.") from None


def state_of(game: Game, what: str) -> dict[str, Any]:
    """For `studio/export_state.html`: what is being written, and the newest file of each format."""
    exports = list(game.exports.filter(what=what).order_by("pk"))
    statuses = {export: status_of_export(export) for export in exports}
    ready = {export.format: export for export in exports if export.file}
    return {
        "busy": {export: status for export, status in statuses.items() if status.working},
        "error": statuses[exports[-1]].error if exports else "",
        "ready": sorted(ready.values(), key=lambda export: -export.pk),
        "unfit": unfit_in(ready["zip"]).in_words if "zip" in ready else "",
    }
