"""Adding tasks: the request becomes a table with its files, and is imported as any other is."""

import re
import time
from base64 import b64decode
from typing import Any

from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from games.api.endpoints import StaffEndpoint, Strict, valid
from games.catalog.roles import Ability
from games.imports.formats import read_request
from games.imports.planning import plan_import
from games.imports.sources import Options, Problem
from games.imports.storing import run_import
from games.jobs.scratch import scratch_folder
from games.tables.errors import SourceError
from games.tables.records import NOT_TEXT

MAX_TASKS, MAX_FILES = 1000, 100
# The last download to start may take 30 seconds more, and many proxies wait only a minute.
DOWNLOAD_SECONDS = 25
FILE_NAME = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9_.-]{0,199}")
EXAMPLE = {"tasks": [{"id": "r1", "text": "Loved it"}, {"id": "r2", "text": "No", "truth": "bad"}]}


class NewTasks(Strict):
    tasks = serializers.ListField(
        child=serializers.DictField(),
        min_length=1,
        max_length=MAX_TASKS,
        help_text="Each has the columns of an imported table: `id`; any of `text`, `image`, "
        "`audio`, `video`, `lat` with `lon`; `truth` for a control; `candidates`; and your own.",
    )
    files = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        help_text=f"Up to {MAX_FILES} files in base64, by the names that the tasks give.",
    )
    link = serializers.BooleanField(
        default=False,
        help_text="Link to image addresses, and do not download them. Players can then see each "
        "address, which may give a control away.",
    )
    dry_run = serializers.BooleanField(default=False, help_text="Check, and store nothing.")

    def validate_files(self, files: dict[str, str]) -> dict[str, bytes]:
        if len(files) > MAX_FILES:
            raise ValidationError(f"Send up to {MAX_FILES} files at a time.")
        if len(set(map(str.lower, files))) < len(files):
            raise ValidationError("Two names differ only in case.")
        decoded = {}
        for name, text in files.items():
            if not FILE_NAME.fullmatch(name):
                raise ValidationError({name: ["Name it with letters, digits, dots and dashes."]})
            try:
                decoded[name] = b64decode("".join(text.split()), validate=True)
            except ValueError:
                raise ValidationError({name: ["This is not base64."]}) from None
        return decoded


class Rejection(serializers.Serializer):
    index = serializers.IntegerField(help_text="The row's place in `tasks`, from 0.")
    id = serializers.CharField(allow_blank=True)
    field = serializers.CharField(allow_blank=True)
    detail = serializers.CharField()
    send_again = serializers.BooleanField(
        help_text="Nothing is wrong with the row: the time for downloads ran out before its turn."
    )


class Added(serializers.Serializer):
    added = serializers.IntegerField()
    controls = serializers.IntegerField(help_text="How many of those added are controls.")
    skipped = serializers.IntegerField(help_text="The game has them already, unchanged.")
    rejected = Rejection(many=True)


def rejection(problem: Problem, rows: list[dict[str, Any]]) -> dict[str, Any]:
    index = problem.line - 1
    unreadable = (
        name.encode(errors="replace").decode()
        for name, value in rows[index].items()
        if NOT_TEXT.search(f"{name}{value}")
    )
    field = problem.column or next(unreadable, "")
    return {
        "index": index,
        "id": problem.name,
        "field": field,
        "detail": problem.cause,
        "send_again": problem.send_again,
    }


class TasksView(StaffEndpoint):
    max_bytes = 20_000_000

    @extend_schema(
        "add_tasks",
        request=NewTasks,
        responses=Added,
        examples=[OpenApiExample("A task and a control", EXAMPLE, request_only=True)],
    )
    def post(self, request: Request, slug: str) -> Response:
        """Add up to 1,000 tasks, in up to 20 MB.

        Safe to repeat. Good rows are stored even if others are rejected. An image given by its
        address is downloaded, unless `link` is true.
        """
        game, values = self.game(Ability.DESIGN), valid(NewTasks, request.data)
        rows = values["tasks"]
        options = Options(link=values["link"], needs_candidates=game.kind.per_task)
        try:
            with scratch_folder() as scratch:
                for name, content in values.get("files", {}).items():
                    (scratch / name).write_bytes(content)
                source = read_request(rows, scratch, options)
                source.downloads_end = time.monotonic() + DOWNLOAD_SECONDS
                result = run_import(plan_import(game, source), values["dry_run"])
        except SourceError as error:
            cause = error.text.encode(errors="replace").decode()
            raise ValidationError({"tasks": [cause]}) from None
        if result.added and not values["dry_run"]:
            self.log(game, f"added {result.added:,} tasks.")
        counts = {name: getattr(result, name) for name in ("added", "controls", "skipped")}
        return Response(
            counts | {"rejected": [rejection(p, rows) for p in sorted(source.problems)]}
        )
