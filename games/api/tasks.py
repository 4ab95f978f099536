"""Adding tasks: the request's rows, or a table or a ZIP that it holds, are imported."""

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
from games.catalog.models import MAX_LABELS
from games.catalog.roles import Ability
from games.imports.allowance import upload_allowance
from games.imports.formats import read_request, read_source
from games.imports.known_answers import labels_of
from games.imports.planning import plan_import
from games.imports.sources import READING_OPTIONS, Options, Problem, roles
from games.imports.storing import run_import
from games.jobs.scratch import scratch_folder
from games.tables.errors import Note, SourceError
from games.tables.records import NOT_TEXT

MAX_TASKS, MAX_FILES = 1000, 100
# The last download to start may take 30 seconds more, and many proxies wait only a minute.
DOWNLOAD_SECONDS = 25
FILE_NAME = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9_.-]{0,199}")
EXAMPLE = {"tasks": [{"id": "r1", "text": "Loved it"}, {"id": "r2", "text": "No", "truth": "bad"}]}


class NewTasks(Strict):
    tasks = serializers.ListField(
        child=serializers.DictField(),
        required=False,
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
    file = serializers.CharField(
        required=False, help_text="In place of `tasks`: the name of a table or a ZIP in `files`."
    )
    labels = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        max_length=MAX_LABELS,
        help_text="The game gains those that it lacks. With none, it takes the known answers.",
    )
    controls = serializers.IntegerField(
        min_value=0,
        default=None,
        help_text="Keep so many controls for each label, and open the rest.",
    )
    update = serializers.BooleanField(  # type: ignore[assignment]
        default=False,
        help_text="Apply new known answers and changed columns to the tasks that the game has. "
        "Otherwise such a row is rejected with what it would change.",
    )
    columns = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        default=dict,
        help_text='Your names for columns, such as `{"truth": "species"}`.',
    )
    encoding = serializers.CharField(default=None, help_text="Of a table, or of a ZIP's names.")
    sheet = serializers.CharField(default="", help_text="A workbook's sheet.")
    table = serializers.CharField(default="", help_text="A table in the ZIP, `all` or `none`.")
    header_row = serializers.IntegerField(
        min_value=0, default=None, help_text="The header's row, or 0 if there is none."
    )
    row_numbers = serializers.BooleanField(default=False, help_text="Use them as ids.")
    folder_labels = serializers.BooleanField(
        default=None, allow_null=True, help_text="Whether the ZIP's folders are labels."
    )
    other_files = serializers.BooleanField(
        default=False, help_text="Also add the ZIP's files that no row of its table names."
    )
    link = serializers.BooleanField(
        default=False,
        help_text="Link to image addresses, and do not download them. Players can then see each "
        "address, which may give a control away.",
    )
    dry_run = serializers.BooleanField(default=False, help_text="Check, and store nothing.")

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if ("tasks" in values) == ("file" in values):
            raise ValidationError({"tasks": ["Send either tasks or a file."]})
        if "file" in values and values["file"] not in values.get("files", {}):
            raise ValidationError({"file": ["No entry of files has this name."]})
        if unknown := values["columns"].keys() - {*roles()}:
            problem = f"There is no column {min(unknown)!r} to name. Use {', '.join(roles())}."
            raise ValidationError({"columns": [problem]})
        return values

    def to_internal_value(self, data: Any) -> Any:
        # A field would check each of its entries before it counts them.
        for name in map(str, self.fields):
            most = MAX_FILES if name == "files" else MAX_TASKS
            entries = data.get(name) if isinstance(data, dict) else None
            if isinstance(entries, list | dict) and len(entries) > most:
                raise ValidationError({name: [f"Send up to {most:,} at a time."]})
        return super().to_internal_value(data)

    def validate_files(self, files: dict[str, str]) -> dict[str, bytes]:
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
    index = serializers.IntegerField(
        allow_null=True,
        help_text="The row's place in `tasks`, or its line or entry in the file's table, from 0. "
        "It is null for a file in a ZIP.",
    )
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
    updated = serializers.IntegerField()
    rejected = Rejection(many=True)
    notes = serializers.ListField(
        child=serializers.CharField(), help_text="What was guessed, or may be a mistake."
    )


def in_words(note: Note) -> str:
    """The note, with its advice naming the request's fields."""

    def field(option: str) -> str:
        if option.endswith("-column"):
            return f"columns.{option.removesuffix('-column')}"
        return option.removeprefix("no-").replace("-", "_")

    words = note.worded(lambda options: f"with {' or '.join(dict.fromkeys(map(field, options)))}")
    return words.encode(errors="replace").decode()


def rejection(problem: Problem, rows: list[dict[str, Any]]) -> dict[str, Any]:
    index = problem.line - 1
    row = rows[index] if rows else {}
    unreadable = (
        name.encode(errors="replace").decode()
        for name, value in row.items()
        if NOT_TEXT.search(f"{name}{value}")
    )
    field = problem.column or next(unreadable, "")
    return {
        "index": index if problem.line else None,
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
        rows, labels, dry_run = values.get("tasks", []), values["labels"], values["dry_run"]
        how = {name: values[name] for name in ("columns", *READING_OPTIONS)}
        options = Options(**how, needs_candidates=game.kind.per_task)
        try:
            with scratch_folder() as scratch, upload_allowance() as options.allowance:
                (folder := scratch / "files").mkdir()
                for name, content in values.get("files", {}).items():
                    (folder / name).write_bytes(content)
                if rows:
                    source = read_request(rows, folder, options)
                else:
                    source = read_source(
                        folder / values["file"], [*labels_of(game), *labels], options
                    )
                source.downloads_end = time.monotonic() + DOWNLOAD_SECONDS
                plan = plan_import(
                    game, source, labels, values["controls"], update=values["update"]
                )
                result = run_import(plan, dry_run)
        except SourceError as error:
            raise ValidationError({"tasks" if rows else "file": [in_words(error)]}) from None
        if (result.added or result.updated) and not dry_run:
            self.log(game, f"added {result.added:,} tasks, and updated {result.updated:,}.")
        reply = {
            name: getattr(result, name) for name in ("added", "controls", "skipped", "updated")
        }
        reply["rejected"] = [rejection(problem, rows) for problem in sorted(source.problems)]
        return Response(reply | {"notes": [in_words(note) for note in source.notes]})
