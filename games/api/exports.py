"""Starting an export, watching it, and downloading it."""

from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from games.api.endpoints import PageQuery, StaffEndpoint, Strict, page, page_of, valid
from games.api.errors import Conflict
from games.catalog.roles import Ability
from games.datasets.exports import FORMATS
from games.datasets.jobs import request_export, status_of_export
from games.datasets.models import Export
from games.datasets.publishing import public_bundle, unfit_in

STATES = [(state, state.title()) for state in ("waiting", "running", "done", "failed")]


class NewExport(Strict):
    what = serializers.ChoiceField(list(FORMATS))
    format = serializers.CharField(
        required=False,
        help_text="The first is the default. "
        + " ".join(f"For {what}: {', '.join(formats)}." for what, formats in FORMATS.items()),
    )


class UnfitTasks(serializers.Serializer):
    withdrawn = serializers.IntegerField()
    flagged = serializers.IntegerField(help_text="Flagged, and not yet reviewed.")


class GameExport(serializers.ModelSerializer):
    state = serializers.ChoiceField(STATES, read_only=True)
    done = serializers.IntegerField(read_only=True, help_text="How much of the total is written.")
    total = serializers.IntegerField(read_only=True, help_text="0 until it is known.")
    review_url = serializers.SerializerMethodField(help_text="The path of the game's Review page.")
    published = serializers.SerializerMethodField(help_text="Anyone can download this bundle.")
    unfit = serializers.SerializerMethodField(
        help_text="Tasks that this bundle holds, and that a new one would leave out."
    )

    class Meta:
        model = Export
        fields = ["id", "what", "format", "state", "done", "total", "rows", "size", "error"]
        fields += ["requested_at", "finished_at", "flagged", "review_url", "published", "unfit"]
        read_only_fields = fields

    def to_representation(self, export: Export) -> dict[str, Any]:
        status = status_of_export(export)
        progress = {name: getattr(status, name) for name in ("state", "done", "total", "error")}
        return super().to_representation(export) | progress

    def get_review_url(self, export: Export) -> str:
        return reverse("admin:game_review", args=[export.game_id])

    def get_published(self, export: Export) -> bool:
        return export.what == "bundle" and export == public_bundle(export.game)

    @extend_schema_field(UnfitTasks)
    def get_unfit(self, export: Export) -> dict[str, int]:
        return unfit_in(export)._asdict()


class ExportsView(StaffEndpoint):
    @extend_schema("list_exports", parameters=[PageQuery], responses=page_of(GameExport))
    def get(self, request: Request, slug: str) -> Response:
        """List the exports that are kept."""
        return page(request, self.game(Ability.DOWNLOAD).exports.all(), GameExport)

    @extend_schema("start_export", request=NewExport, responses={202: GameExport})
    def post(self, request: Request, slug: str) -> Response:
        """Have a job write an export."""
        export = request_export(self.game(Ability.DOWNLOAD), **valid(NewExport, request.data))
        location = f"{request.path}{export.pk}/"
        return Response(GameExport(export).data, 202, headers={"Location": location})


class ExportView(StaffEndpoint):
    @extend_schema("get_export", responses=GameExport)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """Read an export's state and progress."""
        export = get_object_or_404(self.game(Ability.DOWNLOAD).exports, pk=id)
        return Response(GameExport(export).data)


class ExportFileView(StaffEndpoint):
    @extend_schema("download_export", responses={(200, "*/*"): bytes})
    def get(self, request: Request, slug: str, id: int) -> FileResponse:
        """Download an export that is done."""
        export = get_object_or_404(self.game(Ability.DOWNLOAD).exports, pk=id)
        if not export.file:
            status = status_of_export(export)
            raise Conflict(status.error or "The export is not done yet.", status.state)
        try:
            return FileResponse(export.open(), as_attachment=True, filename=str(export))
        except FileNotFoundError:
            raise NotFound("The file is gone. Export again.") from None
