"""JSON and JSON Lines. The content tells them apart, since people use either suffix for both."""

import json
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from games.tables.cells import Table
from games.tables.coco import is_coco, read_coco
from games.tables.errors import Note, SourceError
from games.tables.geojson import features_in, is_feature, read_features
from games.tables.limits import MAX_JSON_BYTES, check_shape
from games.tables.names import fold
from games.tables.records import Records, read_records
from games.tables.text_files import encoding_of, text_lines

DECODER = json.JSONDecoder(strict=False)


def read_json(path: Path, encoding: str | None) -> Table:
    notes: list[Note] = []
    table = _read(path, encoding_of(path, encoding, MAX_JSON_BYTES, notes))
    table.notes += notes
    return table


def _read(path: Path, encoding: str) -> Table:
    def texts() -> Iterator[tuple[int, str]]:
        for number, line in enumerate(text_lines(path, encoding), 1):
            if text := line.strip():
                yield number, text.removesuffix(",")

    def lines() -> Records:
        return ((number, _parse(text)) for number, text in texts())

    if not (count := sum(1 for _ in islice(texts(), 2))):
        raise SourceError(f"{path.name} is empty.")
    if count == 2 and isinstance(next(lines())[1], dict):
        check_shape(path.name, sum(1 for _ in texts()), 1)  # Counting is quicker than parsing.
        return _table(path.name, lines, encoding, "line")
    if path.stat().st_size > MAX_JSON_BYTES:
        raise SourceError(f"{path.name} is larger than {MAX_JSON_BYTES:,} bytes. Use JSON Lines.")
    whole = _parse("".join(text_lines(path, encoding)))
    if isinstance(whole, Exception):
        if path.suffix.lower() in (".jsonl", ".ndjson"):
            return _table(path.name, lines, encoding, "line")
        raise SourceError(f"{path.name} is not valid JSON: {whole}.")
    if is_coco(whole):
        return read_coco(path.name, whole, encoding)
    entries = _entries(path.name, whole)
    check_shape(path.name, len(entries), 1)
    return _table(path.name, lambda: enumerate(entries, 1), encoding, "entry")


def _entries(title: str, whole: Any) -> list[Any]:
    if isinstance(whole, dict):
        if (features := features_in(title, whole)) is not None:
            return features
        lists = [v for v in whole.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        if len(lists) == 1 and "id" not in map(fold, whole):  # It is like {"tasks": [...]}.
            return lists[0]
        if not all(isinstance(value, list | dict) for value in whole.values()):
            return [whole]
    if not isinstance(whole, list):
        raise SourceError(f'{title} must hold one list of objects: [{{"id": 1, ...}}, ...].')
    return whole


def _table(title: str, records: Callable[[], Records], encoding: str, unit: str) -> Table:
    if any(is_feature(record) for _, record in islice(records(), 1)):
        return read_features(title, records, encoding, "feature" if unit == "entry" else unit)
    return read_records(title, records, encoding, unit)


def _parse(text: str) -> Any:
    try:
        return DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        return error
