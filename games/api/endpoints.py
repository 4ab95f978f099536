"""What all endpoints share: reading a request, finding its game, and pagination."""

import json
import re
from functools import cache
from itertools import islice
from typing import IO, Any

from django.contrib.admin.models import CHANGE, LogEntry
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.decorators import method_decorator
from django.views.decorators.cache import cache_control
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, parsers, serializers
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.json import strict_constant
from rest_framework.views import APIView

from games.api.access import (
    AddressThrottle,
    CredentialThrottle,
    KeyAuthentication,
    TokenAuthentication,
)
from games.api.errors import TooLarge
from games.catalog.former_slugs import redirect_to_present_slug
from games.catalog.models import Game
from games.catalog.roles import Ability, games_for, may
from games.players.models import Player
from games.tasks.showing import VISIBLE

no_store = cache_control(no_store=True)

MAX_JSON_PARTS = 1_000_000
JSON_PART = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[,[{]')


@csrf_exempt  # Otherwise a POST would get the CSRF page.
@no_store
def no_such_path(request: HttpRequest) -> JsonResponse:
    detail = "There is no such path. Paths end with a slash, and /api/v1/docs/ lists them."
    return JsonResponse({"code": "not_found", "detail": detail, "fields": {}}, status=404)


class LimitedParser(parsers.BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        limit = parser_context["view"].max_bytes
        if len(body := stream.read(limit + 1)) > limit:
            raise TooLarge(f"The body can have up to {limit:,} bytes.")
        try:
            text = body.decode(json.detect_encoding(body), "surrogatepass")
            # Once parsed, `{},` takes twenty times its size, so the parts are counted first.
            parts = JSON_PART.finditer(text) if len(text) > MAX_JSON_PARTS else ()
            if any(islice(parts, MAX_JSON_PARTS, None)):
                raise TooLarge("The body has too many values. Send fewer at a time.")
            return json.loads(text, parse_constant=strict_constant)
        except (ValueError, RecursionError) as error:
            raise exceptions.ParseError(f"The body is not JSON: {error}") from None


class Strict(serializers.Serializer):
    """Refuse unknown fields. Otherwise a misspelt one would seem to have been saved."""

    def to_internal_value(self, data: Any) -> Any:
        known = [name for name, field in self.fields.items() if not field.read_only]
        if isinstance(data, dict) and (unknown := [name for name in data if name not in known]):
            problem = f"There is no such field. Use {', '.join(known)}."
            raise exceptions.ValidationError({name: [problem] for name in unknown[:20]})
        return super().to_internal_value(data)


def valid(form: type[serializers.Serializer], data: Any, **options: Any) -> dict[str, Any]:
    serializer = form(data=data, **options)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


@method_decorator(no_store, "dispatch")
class Endpoint(APIView):
    parser_classes = [LimitedParser]
    renderer_classes = [JSONRenderer]
    throttle_classes = [CredentialThrottle, AddressThrottle]
    metadata_class = None  # OPTIONS gives no description, since the schema has one.
    max_bytes = 1_000_000

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # Ignore the Accept header, since a client that downloads a file does not ask for JSON.
        return super().perform_content_negotiation(request, force=True)

    def known_games(self) -> QuerySet[Game]:
        """The games that the caller may know to exist."""
        return VISIBLE

    def handle_exception(self, error: Exception) -> Any:
        slug = self.kwargs.get("slug") if isinstance(error, Http404) else None
        moved = slug and redirect_to_present_slug(self.request, slug, self.known_games())
        return moved or super().handle_exception(error)


class StaffEndpoint(Endpoint):
    authentication_classes = [KeyAuthentication]

    def known_games(self) -> QuerySet[Game]:
        return games_for(self.request.user, Ability.ENTER)

    def game(self, needs: Ability) -> Game:
        game = get_object_or_404(self.known_games(), slug=self.kwargs["slug"])
        if not may(self.request.user, needs, game.pk):
            raise exceptions.PermissionDenied(f"Your role in this game does not let you {needs}.")
        return game

    def log(self, game: Game, message: str) -> None:
        """Add a line to the game's history."""
        user: Any = self.request.user
        message = f"Through the API: {message}"
        LogEntry.objects.log_actions(user.pk, [game], CHANGE, message, single_object=True)


class PublicEndpoint(Endpoint):
    authentication_classes = [TokenAuthentication]
    permission_classes: Any = []

    @property
    def player_id(self) -> int | None:
        return getattr(self.request.auth, "player_id", None)

    def game(self) -> Game:
        return get_object_or_404(VISIBLE, slug=self.kwargs["slug"])


class PlayerEndpoint(PublicEndpoint):
    permission_classes = Endpoint.permission_classes

    @property
    def player(self) -> Player:
        return self.request.auth.player  # type: ignore[union-attr, no-any-return]


class PageQuery(serializers.Serializer):
    cursor = serializers.RegexField(
        r"^[0-9]{1,18}$", required=False, help_text="The `cursor` of the previous page."
    )
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100)


@cache
def page_of(row: type[serializers.Serializer]) -> type[serializers.Serializer]:
    fields = {
        "results": row(many=True),
        "cursor": serializers.CharField(help_text="Send it to get what follows this page."),
        "has_more": serializers.BooleanField(),
    }
    return type(f"{row.__name__}Page", (serializers.Serializer,), fields)


def page(request: Request, rows: QuerySet, row: type[serializers.Serializer]) -> Response:
    """Respond with the page of `rows` that the request asks for, oldest first."""
    query = valid(PageQuery, request.query_params)
    after, limit = query.get("cursor", "0"), query["limit"]
    found = list(rows.filter(pk__gt=after).order_by("pk")[: limit + 1])
    shown = found[:limit]
    body = {"results": shown, "cursor": shown[-1].pk if shown else after}
    body["has_more"] = len(found) > limit
    return Response(page_of(row)(body, context={"request": request}).data)
