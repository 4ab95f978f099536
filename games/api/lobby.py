"""What anyone may read of a game: its question, its lessons and its leaderboards."""

from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from games.api.endpoints import PageQuery, PublicEndpoint, page, page_of, valid
from games.api.labels import GameLabel
from games.catalog.models import Game
from games.players.consent import consent_version
from games.rewards.leaderboards import SIZE, spans, standings
from games.tasks.models import Task
from games.tasks.showing import VISIBLE, item_of, lessons, shown_task


class ListedGame(serializers.ModelSerializer):
    class Meta:
        model = Game
        fields = ["slug", "name", "description", "state", "accent", "cover", "sign_in_required"]
        fields += ["tasks_total", "tasks_open", "tasks_solved"]
        read_only_fields = fields


class PlayableGame(ListedGame):
    labels = GameLabel(many=True)
    consent_version = serializers.SerializerMethodField()

    class Meta(ListedGame.Meta):
        fields = [*ListedGame.Meta.fields, "question", "kind", "labels", "max_length"]
        fields += ["round_seconds", "consent", "consent_version", "show_leaderboards"]
        fields += ["tile_url", "tile_credit"]
        extra_kwargs = {"kind": {"source": "kind_name"}}

    def get_consent_version(self, game: Game) -> str | None:
        return consent_version(game) if game.consent else None


class Item(serializers.Serializer):
    text = serializers.CharField(allow_blank=True)
    image = serializers.CharField(allow_null=True, help_text="An address, or a path on this site.")
    parts = serializers.DictField(help_text="A `place` has `lat` and `lon`; a recording, `url`.")
    columns = serializers.DictField(child=serializers.CharField(), help_text="Shown columns.")
    withdrawn = serializers.BooleanField(
        help_text="If so, the rest is empty. Pass such a card with the outcome `broken`."
    )


class Lesson(serializers.Serializer):
    shown_in = serializers.ChoiceField(Task.Lesson.values)
    item = Item()
    candidates = serializers.ListField(child=serializers.CharField())
    known = serializers.CharField(help_text="The name of the right answer.")
    explanation = serializers.CharField(allow_blank=True)


class BoardQuery(serializers.Serializer):
    board = serializers.CharField(default="all", help_text="One of `boards`.")
    limit = serializers.IntegerField(min_value=1, max_value=100, default=SIZE)


class Standing(serializers.Serializer):
    rank = serializers.IntegerField(help_text="Players with equal points share a rank.")
    name = serializers.CharField()
    points = serializers.IntegerField()
    own = serializers.BooleanField()


class Leaderboard(serializers.Serializer):
    boards = serializers.ListField(child=serializers.CharField(), help_text="The boards' names.")
    rows = Standing(many=True)


class LobbyView(PublicEndpoint):
    @extend_schema("list_playable_games", parameters=[PageQuery], responses=page_of(ListedGame))
    def get(self, request: Request) -> Response:
        """List the games of the home page."""
        return page(request, VISIBLE.filter(listed=True), ListedGame)


class PlayableGameView(PublicEndpoint):
    @extend_schema("get_playable_game", responses=PlayableGame)
    def get(self, request: Request, slug: str) -> Response:
        """Read what a client needs to show a game."""
        return Response(PlayableGame(self.game(), context={"request": request}).data)


class LessonsView(PublicEndpoint):
    @extend_schema("list_lessons", responses=Lesson(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """List the examples of the tutorial and the field guide. They are never dealt."""
        game = self.game()
        return Response(
            [
                {
                    "shown_in": task.lesson,
                    "item": item_of(shown_task(game, task)),
                    "candidates": task.candidates,
                    "known": game.kind.name(task.truth),
                    "explanation": task.explanation,
                }
                for task in lessons(game, *Task.Lesson)
            ]
        )


class LeaderboardView(PublicEndpoint):
    @extend_schema("get_leaderboard", parameters=[BoardQuery], responses=Leaderboard)
    def get(self, request: Request, slug: str) -> Response:
        """Read the top of a leaderboard and, with a token, the player's neighbours."""
        game, query = self.game(), valid(BoardQuery, request.query_params)
        if not game.show_leaderboards:
            raise exceptions.NotFound("This game shows no leaderboards.")
        boards = spans(game.events.all())
        if query["board"] not in boards:
            raise exceptions.ValidationError({"board": [f"Choose from {', '.join(boards)}."]})
        rows = standings(game, self.player_id, boards[query["board"]], query["limit"])
        return Response(Leaderboard({"boards": list(boards), "rows": rows}).data)
