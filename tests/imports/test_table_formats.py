"""The same small data set, in every table format that the docs name, gives the same tasks."""

import csv
import json
from functools import partial
from io import StringIO

import odswriter
import openpyxl
import pytest
import xlwt
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet
from django.core.management import call_command

from games.catalog.models import Game

HEADER = ["id", "text", "truth"]
ROWS = [
    ["007", 'Tübingen, "old" town; a|b', "good"],
    ["1.0", "two\nlines", "bad"],
    ["x3", "日本 😀", ""],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(path, delimiter):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([HEADER, *ROWS])


def xlsx(path):
    book = openpyxl.Workbook()
    for row in [HEADER, *ROWS]:
        book.active.append(row)
    book.save(path)


def xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("tasks")
    for number, row in enumerate([HEADER, *ROWS]):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    book.save(path)


def ods(path):
    with path.open("wb") as file, odswriter.writer(file) as book:
        book.new_sheet("tasks").writerows([HEADER, *ROWS])


def parquet(path):
    columns = {name: Array([r[name] for r in RECORDS], DataType.string()) for name in HEADER}
    write_parquet(Table.from_pydict(columns), path)


def geojson(path):
    features = [{"type": "Feature", "geometry": None, "properties": r} for r in RECORDS]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))


WRITERS = {
    "commas.csv": partial(delimited, delimiter=","),
    "semicolons.csv": partial(delimited, delimiter=";"),
    "bars.csv": partial(delimited, delimiter="|"),
    "tabs.csv": partial(delimited, delimiter="\t"),
    "t.tsv": partial(delimited, delimiter="\t"),
    "t.txt": partial(delimited, delimiter="\t"),
    "t.xlsx": xlsx,
    "t.xls": xls,
    "t.ods": ods,
    "t.json": lambda path: path.write_text(json.dumps(RECORDS, indent=1)),
    "t.jsonl": lambda path: path.write_text("\n".join(map(json.dumps, RECORDS))),
    "t.geojson": geojson,
    "t.parquet": parquet,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_tasks(db, tmp_path, name):
    WRITERS[name](tmp_path / name)
    call_command("import", "towns", tmp_path / name, stdout=StringIO(), stderr=(err := StringIO()))
    game = Game.objects.get()
    tasks = [[t.name, t.text, game.label_names.get(t.truth, "")] for t in game.tasks.all()]
    assert (sorted(tasks), err.getvalue()) == (ROWS, "")
