"""Answer logs as Zooniverse, Label Studio and PYBOSSA export them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from games.tables.cells import MAX_BYTES, Table
from games.tables.errors import SourceError
from games.tables.names import fold

ZOONIVERSE = ("subject_ids", "user_name", "annotations")
MANY_NUMBERS = 50
LEVELS = " > "  # This joins the levels of a taxonomy, or the dropdowns of one question.
# An e-mail address, IPv4, IPv6, and Zooniverse's name for a guest, which is made from an address.
ADDRESS = re.compile(r"\S+@\S+\.\w+|(\d+\.){3}\d+|([\da-f]*:){3,7}[\da-f.]*|not-logged-in.*", re.I)
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Reply(NamedTuple):
    question: str
    task: str
    worker: str
    value: Any
    guest: bool = False
    wording: str = ""


def answers_to(
    path: Path, replies: Iterable[Reply], question: str | None
) -> list[tuple[str, str, str]]:
    """(task, worker, label) for one question."""
    questions: dict[str, list[Reply]] = defaultdict(list)
    for reply in replies:
        if label_of(reply.value):
            questions[reply.question].append(reply)
    stand_ins: dict[str, str] = {}
    answers = []
    for reply in choose(path, questions, question):
        worker = reply.worker
        if reply.guest or ADDRESS.fullmatch(worker):
            worker = stand_ins.setdefault(worker, f"anonymous {len(stand_ins) + 1}")
        answers.append((reply.task, worker, label_of(reply.value)))
    return answers


def read_json_export(path: Path, encoding: str | None) -> Iterable[Reply] | None:
    """The replies in an export of Label Studio or PYBOSSA, or None if the file is neither."""
    try:
        if path.suffix.lower() != ".json" or path.stat().st_size > MAX_BYTES:
            return None
        records = json.loads(path.read_text(encoding) if encoding else path.read_bytes())
    except (OSError, *MALFORMED):
        return None  # It may be JSON Lines. If it is not, the reader of tables says what is wrong.
    match records:
        case [{"annotations": list()}, *_]:
            read, expected = label_studio, "Label Studio task"
        case [{"task_id": _, "info": _}, *_]:
            read, expected = pybossa, "PYBOSSA task run"
        case _:
            return None
    replies: list[Reply] = []
    for number, record in enumerate(records, 1):
        try:
            replies += read(record)
        except MALFORMED as error:
            cause = f": it has no {error}" if isinstance(error, KeyError) else ""
            raise SourceError(
                f"Entry {number} of {path.name} is not a {expected}{cause}."
            ) from None
    return replies


def zooniverse(path: Path, table: Table) -> Iterator[Reply]:
    for line, cells, problem in table.rows:
        if problem:
            raise SourceError(f"Cannot read line {line} of {path.name}: {problem}.")
        row = dict(zip(table.columns, cells, strict=True))
        task, worker = row["subject_ids"], row["user_name"]
        if not (task and worker):
            raise SourceError(f"Line {line} of {path.name} has no subject_ids or no user_name.")
        try:
            for key, value, wording in zooniverse_steps(json.loads(row["annotations"])):
                # Every workflow has a T0 of its own.
                name = f"{row.get('workflow_id', '')}.{key}".removeprefix(".")
                yield Reply(name, task, worker, value, wording=wording)
        except MALFORMED:
            raise SourceError(
                f"Cannot read the annotations on line {line} of {path.name}."
            ) from None


def zooniverse_steps(annotations: Any) -> Iterator[tuple[str, Any, str]]:
    for annotation in annotations:
        key, wording = annotation["task"], str(annotation.get("task_label") or "")
        match value := annotation.get("value"):
            case [{"task": _}, *_]:  # Several questions shared one screen.
                yield from zooniverse_steps(value)
            case [{"choice": _}, *_]:  # This is a survey.
                yield key, [entry["choice"] for entry in value], wording
            case [{"select_label": _} | {"option": _}, *_]:
                yield key, LEVELS.join(filter(None, map(dropdown_choice, value))), wording
            case {"select_label": _} | {"option": _}:  # Newer projects have single dropdowns.
                yield key, dropdown_choice(value), wording
            case _:
                yield key, value, wording


def dropdown_choice(dropdown: Any) -> str:
    """The chosen option's text. Without one, what was typed, or else the option's code."""
    texts = (label_of(dropdown.get(key)) for key in ("label", "value", "selection"))
    return next(filter(None, texts), "")


def label_studio(task: Any, /) -> Iterator[Reply]:
    for annotation in task["annotations"]:
        if annotation.get("was_cancelled"):
            continue
        worker = annotation["completed_by"]
        if isinstance(worker, dict):
            worker = worker["id"] if "id" in worker else worker["email"]
        if worker is None:
            raise KeyError("completed_by")
        for result in annotation["result"]:
            # A value with more keys is about a region of the item.
            if list(value := result.get("value", {})) in (["choices"], ["rating"], ["taxonomy"]):
                yield Reply(str(result["from_name"]), str(task["id"]), str(worker), value)


def pybossa(run: Any, /) -> Iterator[Reply]:
    guest = run.get("user_id") is None
    if (
        worker := run.get("external_uid") or run.get("user_ip") if guest else run["user_id"]
    ) is None:
        raise KeyError("user_id")
    for name, value in fields("info", run["info"]):
        yield Reply(name, str(run["task_id"]), str(worker), value, guest)


def fields(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from fields(f"{name}.{key}", inner)
    else:
        yield name, value


def label_of(value: Any) -> str:
    """Several ticked choices make one label. A drawing or an address makes none."""
    match value:
        case str():
            return "" if ADDRESS.fullmatch(value.strip()) else value.strip()
        case int() | float():
            return str(value)
        case list() if not any(isinstance(choice, list) for choice in value):
            return " + ".join(sorted(filter(None, map(label_of, value)), key=fold))
        # The rest are Label Studio's, whose CSV has them in its cells too.
        case {"taxonomy": list(paths)} if len(value) == 1:
            return label_of([LEVELS.join(map(label_of, p)) for p in paths if isinstance(p, list)])
        case {"choices": inner} | {"rating": inner} if len(value) == 1:
            return label_of(inner)
    return ""


def choose(path: Path, questions: dict[str, list[Reply]], wanted: str | None) -> list[Reply]:
    """The question that is named, in full or by its last parts, or else the only possible one."""
    if not questions:
        raise SourceError(f"{path.name} holds no answer that is a choice among labels.")
    if wanted is None:
        found = [name for name, replies in questions.items() if not is_measurement(replies)]
        problem = f"{path.name} has several questions"
    else:
        found = [name for name in questions if f".{fold(name)}".endswith(f".{fold(wanted)}")]
        found = [wanted] if wanted in questions else found
        problem = f"{path.name} has {'more than one' if found else 'no'} question {wanted!r}"
    if len(found) == 1:
        return questions[found[0]]
    lines = [summary(name, questions[name]) for name in found or questions]
    raise SourceError("\n".join([f"{problem}. Choose one with --question:", *lines]))


def is_measurement(replies: list[Reply]) -> bool:
    """A timing or a counter: many numbers, which never vary or vary too much to be labels."""
    numbers = [reply.value for reply in replies if type(reply.value) in (int, float)]
    return len(numbers) > MANY_NUMBERS and not 1 < len(set(numbers)) <= MANY_NUMBERS


def summary(name: str, replies: list[Reply]) -> str:
    labels = len({label_of(reply.value) for reply in replies})
    wording = replies[0].wording.partition("\n")[0][:80]
    line = f"  {name} (answers: {len(replies):,}, labels: {labels:,}) {wording}".rstrip()
    return "".join(filter(str.isprintable, line))
