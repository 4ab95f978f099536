"""Getting a player's token, and reading, changing or erasing the player's own data."""

from typing import Any

from allauth.account.adapter import get_adapter
from allauth.core import ratelimit
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from games.api.endpoints import PlayerEndpoint, PublicEndpoint, Strict, valid
from games.api.errors import Conflict
from games.api.models import Token, seal_of
from games.datasets.player_data import data_of
from games.players.accounts import claim_guest, erase_player, player_of, runs_a_game
from games.players.models import Player


class SignIn(Strict):
    username = serializers.CharField(max_length=150)
    password = serializers.CharField(trim_whitespace=False, max_length=4096)


class Me(Strict, serializers.ModelSerializer):
    guest = serializers.SerializerMethodField()

    class Meta:
        model = Player
        fields = ["name", "guest", "credit"]
        read_only_fields = ["name"]

    def get_guest(self, player: Player) -> bool:
        return not player.user_id


class NewToken(serializers.Serializer):
    token = serializers.CharField(help_text="Shown only now. Send it as `Authorization: Bearer`.")
    player = Me()


def new_token(player: Player) -> Response:
    _, secret = Token.issue(player=player, seal=seal_of(player))
    return Response(NewToken({"token": secret, "player": player}).data, 201)


class GuestsView(PublicEndpoint):
    authentication_classes = []

    @extend_schema("make_guest", request=None, responses={201: NewToken})
    def post(self, request: Request) -> Response:
        """Become a new guest."""
        if not ratelimit.consume(request, action="guest"):
            raise exceptions.Throttled(60, "Many new players have just come from your network.")
        with transaction.atomic():
            return new_token(Player.objects.create())


class SignInView(PublicEndpoint):
    @extend_schema("sign_in", request=SignIn, responses={201: NewToken})
    def post(self, request: Request) -> Response:
        """Get a token for an account's player.

        If a guest's token is sent, that guest's play joins the account, and their token ends.
        """
        credentials = valid(SignIn, request.data)
        if not ratelimit.consume(request, action="login"):
            raise exceptions.Throttled(60)
        try:
            user = get_adapter().authenticate(request, **credentials)
        except ValidationError as error:
            raise exceptions.Throttled(60, error.messages[0]) from None
        if not user or not user.is_active:
            raise exceptions.ValidationError({"password": ["The username or password is wrong."]})
        guest = Player.objects.filter(pk=self.player_id or 0, user=None).first()
        return new_token(claim_guest(user, guest) if guest else player_of(user))


class SignOutView(PlayerEndpoint):
    @extend_schema("sign_out", request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        """End this token."""
        token: Any = request.auth
        token.delete()
        return Response(status=204)


class MeView(PlayerEndpoint):
    @extend_schema("get_player", responses=Me)
    def get(self, request: Request) -> Response:
        """Read who this token plays as."""
        return Response(Me(self.player).data)

    @extend_schema("change_player", request=Me, responses=Me)
    def patch(self, request: Request) -> Response:
        """Give or take back a name to be thanked by."""
        values = valid(Me, request.data, partial=True)
        Player.objects.filter(pk=self.player.pk, erased=False).update(**values)
        vars(self.player).update(values)
        return self.get(request)

    @extend_schema("erase_player", responses={204: None})
    def delete(self, request: Request) -> Response:
        """Erase the player and their account. Their answers stay, under no name."""
        if self.player.user and runs_a_game(self.player.user):
            raise Conflict("The site or a game needs this account. Ask the site's admin.")
        erase_player(self.player)
        return Response(status=204)


class OwnDataView(PlayerEndpoint):
    @extend_schema("download_own_data", responses=dict)
    def get(self, request: Request) -> StreamingHttpResponse:
        """Download all that the site keeps of the player."""
        return StreamingHttpResponse(data_of(self.player), content_type="application/json")
