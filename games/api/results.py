"""A game's statistics, and its results in the order of their last change.

A task holds the game's revision at that change, and revisions are committed in order. So whatever
changes after a page was read lands behind that page's cursor.
"""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from games.api.endpoints import PageQuery, StaffEndpoint, page_of, valid
from games.catalog.models import Game
from games.catalog.roles import Ability
from games.datasets.labels import COLUMNS, as_text, results
from games.db.transactions import snapshot
from games.inference.state import Status
from games.reports.jobs import latest_report
from games.tasks.models import Task

START = (0, 0)


class ResultsQuery(PageQuery):
    cursor = serializers.RegexField(
        r"^[0-9]{1,18}-[0-9]{1,18}-[0-9a-f]{16}$",
        required=False,
        help_text="The last one that you got. It never expires.",
    )


class Result(serializers.Serializer):
    """A task's row of the labels export."""

    task = serializers.CharField(help_text="Its imported id.")
    label = serializers.CharField(allow_null=True, help_text="The best guess, if disputed.")  # type: ignore[assignment]
    status = serializers.ChoiceField([status.value for status in Status])
    answers = serializers.IntegerField()
    confidence = serializers.FloatField(allow_null=True)
    decided_by = serializers.CharField(
        allow_null=True, help_text="`players`, `expert`, or `accepted` for a leading label."
    )
    review = serializers.CharField(allow_null=True)
    scores = serializers.DictField(child=serializers.FloatField(), allow_null=True)
    solved_at = serializers.DateTimeField(allow_null=True)
    columns = serializers.DictField(child=serializers.CharField(), help_text="Those imported.")


class Statistics(serializers.Serializer):
    figures = serializers.DictField(allow_null=True, help_text="The dashboard's. Null at first.")
    as_of = serializers.DateTimeField(allow_null=True)
    outdated = serializers.BooleanField(help_text="The game has moved on since then.")
    working = serializers.BooleanField(help_text="A job is working out new figures.")
    error = serializers.CharField(allow_blank=True)


def basis_of(game: Game) -> str:
    """What all rows depend on. Once it differs, a cursor leads through every task again."""
    return sha256(repr((game.pk, game.rule_name, game.label_names)).encode()).hexdigest()[:16]


def place_of(game: Game, cursor: str | None) -> tuple[int, int]:
    if not cursor:
        return START
    revision, pk, basis = cursor.split("-")
    # A later revision than the game's comes from before a backup was restored.
    known = basis == basis_of(game) and int(revision) <= game.revision
    return (int(revision), int(pk)) if known else START


def changed_after(game: Game, place: tuple[int, int], count: int) -> list[tuple[int, int, str]]:
    """Two queries, so that each is one range of the index."""
    tasks = game.tasks.order_by("revision", "pk").values_list("revision", "pk", "name")
    found = list(tasks.filter(revision=place[0], pk__gt=place[1])[:count])
    return found + list(tasks.filter(revision__gt=place[0])[: count - len(found)])


def results_of(game: Game, ids: list[int]) -> Iterator[dict[str, Any]]:
    """The export's rows, with the columns that differ from game to game in two objects."""
    kind = game.kind
    for task, candidates, cells in results(game, Task.objects.filter(pk__in=ids), ["data"]):
        columns = {name: as_text(task.data.get(name)) for name in game.columns}
        yield dict(zip(COLUMNS, cells, strict=True)) | {
            "scores": None if task.truth else kind.named_scores(task.scores, candidates),
            "solved_at": task.solved_at,
            "columns": {name: cell for name, cell in columns.items() if cell is not None},
        }


class ResultsView(StaffEndpoint):
    @extend_schema("list_results", parameters=[ResultsQuery], responses=page_of(Result))
    def get(self, request: Request, slug: str) -> Response:
        """List the tasks whose result has changed since a cursor.

        Without one, list them all. Store each row by its `task`: a later row replaces an earlier.
        """
        game, query = self.game(Ability.DOWNLOAD), valid(ResultsQuery, request.query_params)
        with snapshot():
            game.refresh_from_db()
            place, limit = place_of(game, query.get("cursor")), query["limit"]
            found = changed_after(game, place, limit + 1)
            shown = found[:limit]
            rows = {row["task"]: row for row in results_of(game, [pk for _, pk, _ in shown])}
            revision, pk = shown[-1][:2] if shown else place
            return Response(
                {
                    "results": [rows[name] for *_, name in shown],
                    "cursor": f"{revision}-{pk}-{basis_of(game)}",
                    "has_more": len(found) > limit,
                }
            )


@extend_schema(request=None, responses=Statistics)
class StatisticsView(StaffEndpoint):
    @extend_schema("get_statistics")
    def get(self, request: Request, slug: str) -> Response:
        """Read the stored statistics.

        If they are missing or stale, a job starts. Ask again while `working` is true.
        """
        return self.report(refresh=False)

    @extend_schema("refresh_statistics")
    def post(self, request: Request, slug: str) -> Response:
        """Have the statistics worked out now."""
        return self.report(refresh=True)

    def report(self, refresh: bool) -> Response:
        report, outdated, job = latest_report(self.game(Ability.DESIGN), "statistics", refresh)
        stored = {name: getattr(report, name, None) for name in ("figures", "as_of")}
        status = {"outdated": outdated, "working": job.working, "error": job.error}
        return Response(Statistics(stored | status).data)
