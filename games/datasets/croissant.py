"""Croissant 1.0 metadata. Record sets read the Parquet files, since CSV readers make 7 of 007."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from games.catalog.days import today
from games.datasets.glossary import TABLES, meaning
from games.datasets.models import Publication
from games.inference.questions import Question
from games.tables.writing import Table

TERMS = """
    citeAs column equivalentProperty extract field fileObject fileProperty fileSet format includes
    isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated replace
    samplingRate separator source subField transform
"""
CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in TERMS.split()},
}
NO_LICENCE = "No licence has been granted."
TYPES = {str: "Text", int: "Integer", float: "Float", bool: "Boolean", datetime: "DateTime"}


def croissant(
    publication: Publication, tables: Mapping[str, Table], sums: Mapping[str, str]
) -> dict[str, Any]:
    game = publication.game
    creator = publication.creator or f"The staff and players of {game.name}"
    return {
        "@context": CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": game.slug,
        "alternateName": game.name,
        "description": game.description or f"Players' answers to: {game.question}",
        "datePublished": today().isoformat(),
        "version": "1.0.0",
        "url": publication.page_url,
        "license": publication.licence_url or NO_LICENCE,
        "creator": {"@type": "sc:Organization", "name": creator},
        **({"citeAs": publication.citation} if publication.citation else {}),
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": name,
                "name": name,
                "contentUrl": name,
                "encodingFormat": "application/x-parquet",
                "sha256": sums[name],
            }
            for name in (f"{what}.parquet" for what in tables)
        ],
        "recordSet": [record_set(game.kind, what, table) for what, table in tables.items()],
    }


def record_set(kind: Question, what: str, table: Table) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for column, cell_type in zip(table.header, table.types, strict=True):
        name = re.sub(r"[^A-Za-z0-9_-]", "_", column)[:100]  # An id allows few characters.
        while name in fields:
            name += "_"
        fields[name] = {
            "@type": "cr:Field",
            "@id": f"{what}/{name}",
            "name": name,
            "description": meaning(kind, what, column, cell_type),
            "dataType": f"sc:{TYPES[cell_type]}",
            "source": {"fileObject": {"@id": f"{what}.parquet"}, "extract": {"column": column}},
        }
    return {
        "@type": "cr:RecordSet",
        "@id": what,
        "name": what,
        "description": TABLES[what],
        "field": list(fields.values()),
    }
