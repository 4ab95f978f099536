"""GeoJSON: each point is a row with its id, its properties, `lat` and `lon`."""

import re
from collections.abc import Callable
from typing import Any

from games.tables.cells import Table, as_text
from games.tables.errors import SourceError
from games.tables.records import Records, Unusable, read_records, with_fields

WGS_84 = re.compile(r"(CRS:?84h?|EPSG\D.*\b(4326|4979)|EPSG:(4326|4979))\Z", re.IGNORECASE)


def is_feature(record: Any) -> bool:
    return isinstance(record, dict) and record.get("type") == "Feature" and "geometry" in record


def features_in(title: str, document: dict[str, Any]) -> list[Any] | None:
    """The features of a document, or None if it is not GeoJSON."""
    match document:
        case {"type": "FeatureCollection", "features": list(features)}:
            _check_coordinates(title, document)
            if not features:
                raise SourceError(f"{title} has no features.")
            return features
    return [document] if is_feature(document) else None


def read_features(title: str, features: Callable[[], Records], encoding: str, unit: str) -> Table:
    def records() -> Records:
        return ((number, _record(title, feature)) for number, feature in features())

    return read_records(title, records, encoding, unit, ["lat", "lon"])


def _record(title: str, feature: Any) -> dict[str, Any] | Unusable:
    if not is_feature(feature) or not isinstance(feature.get("properties") or {}, dict):
        return Unusable("it is not a GeoJSON feature")
    _check_coordinates(title, feature)
    _check_coordinates(title, feature["geometry"])
    ours = {} if feature.get("id") is None else {"id": feature["id"]}
    match feature["geometry"]:
        case {"type": "Point", "coordinates": [lon, lat, *_]} | {
            "type": "MultiPoint",
            "coordinates": [[lon, lat, *_]],
        }:
            ours |= {"lat": lat, "lon": lon}
        case None | {"type": "Point", "coordinates": []}:
            pass  # Its properties may still make a task.
        case {"type": str(kind)} if kind != "Point" and kind.isalpha():
            return Unusable(f"it is a {kind[:30]}, not one point; export its centroid instead")
        case _:
            return Unusable("its geometry is not a point with two coordinates")
    return with_fields(ours, feature.get("properties") or {}, "properties")


def _check_coordinates(title: str, part: Any) -> None:
    """Before 2016, GeoJSON could name another coordinate system, and GIS programs still do."""
    if not isinstance(part, dict) or not (crs := part.get("crs")):
        return
    match crs:
        case {"properties": {"name": name}}:
            name = as_text(name)[:100]
        case {"properties": {"code": code}}:
            name = f"EPSG:{code}"[:100]
        case _:
            name = as_text(crs)[:100]
    if not WGS_84.search(name):
        raise SourceError(
            f"{title} has coordinates in {name!r}. Export it in WGS 84 (EPSG:4326), whose "
            "coordinates are longitude and latitude."
        )
