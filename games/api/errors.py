"""Every error has one shape: a code, a sentence, and the problems of each field."""

from collections.abc import Iterator
from typing import Any

from django.core import exceptions as django
from django.http import Http404
from rest_framework import exceptions, serializers, views
from rest_framework.response import Response

from games.catalog.models import Game
from games.design.settings_file import by_key


class Error(serializers.Serializer):
    code = serializers.CharField()
    detail = serializers.CharField()
    fields = serializers.DictField(  # type: ignore[assignment]
        child=serializers.ListField(child=serializers.CharField()),
        help_text="Messages by the name of the field at fault.",
    )


class Conflict(exceptions.APIException):
    status_code, default_code = 409, "conflict"


class TooLarge(exceptions.APIException):
    status_code, default_code = 413, "too_large"


def describe_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, django.ValidationError):
        error = exceptions.ValidationError(by_key(error))
    elif isinstance(error, Http404 | Game.DoesNotExist):
        error = exceptions.NotFound()
    elif isinstance(error, django.PermissionDenied):
        error = exceptions.PermissionDenied(*error.args)
    elif isinstance(error, django.TooManyFieldsSent):
        error = exceptions.ParseError("The query has too many parameters.")
    if not (response := views.exception_handler(error, context)):
        return None
    if isinstance(error, exceptions.ValidationError):
        fields = dict(by_field(response.data))
        detail = " ".join(f"{name}: {' '.join(texts)}" for name, texts in fields.items())
        response.data = {"code": "invalid", "detail": detail, "fields": fields}
    else:
        cause = response.data["detail"]
        response.data = {"code": cause.code, "detail": cause, "fields": {}}
    return response


def by_field(problems: Any, path: str = "") -> Iterator[tuple[str, list[str]]]:
    """A nested field is named as `labels.2`, and the request as a whole as `body`."""
    if not isinstance(problems, dict):
        yield path or "body", problems if isinstance(problems, list) else [problems]
        return
    for name, inner in problems.items():
        name = "" if name in ("non_field_errors", django.NON_FIELD_ERRORS) else str(name)
        name = name.encode(errors="backslashreplace").decode()  # A client may send any name.
        yield from by_field(inner, f"{path}.{name}".strip("."))
