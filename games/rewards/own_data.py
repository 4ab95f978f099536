"""Everything that the site keeps of one player, as JSON."""

import json
from collections.abc import Iterator
from typing import Any

from django.contrib.admin.models import LogEntry
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import F

from games.catalog.database import rows_by_key
from games.players.models import Player
from games.rewards.badges import BADGES
from games.rewards.careers import attendance
from games.rounds.clock import known_seconds
from games.rounds.models import Card


def data_of(player: Player) -> Iterator[str]:
    def dump(value: Any, indent: int | None = None) -> str:
        return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False, indent=indent)

    parts = list(player.participants.select_related("game"))
    about: dict[str, Any] = {
        "name": player.name,
        "credit": player.credit,
        "joined_at": player.joined_at,
        "shared_a_device": bool(player.device),
        "consents": list(
            player.consents.values(
                "given_at", game=F("wording__game__name"), text=F("wording__text")
            )
        ),
        "games": [
            {
                "game": p.game.name,
                "points": p.points,
                "rounds": p.rounds,
                "error_rate": p.error_rate if p.graded else None,
                "streak": attendance(p).streak,
                "badges": [str(badge.name) for badge in BADGES.values() if badge.held_by(p)],
                "excluded": p.excluded,
            }
            for p in parts
        ],
    }
    user: Any = player.user  # the apps above this one add relations to it
    if user:
        fields = ("username", "first_name", "last_name", "email", "date_joined", "last_login")
        about["account"] = {
            **{name: getattr(user, name) for name in fields},
            "other_services": list(user.socialaccount_set.values("provider", "uid", "extra_data")),
            "roles": [{"game": m.game.name, "role": m.role} for m in user.memberships.all()],
            "api_keys": list(user.api_keys.values("name", "made_at", "used_on")),
            "changes": [
                {"at": line.action_time, "to": line.object_repr, "what": line.get_change_message()}
                for line in LogEntry.objects.filter(user=user)
            ],
        }
    yield dump(about, 2).removesuffix("\n}") + ',\n  "answers": ['

    # Without the tasks' ids, which may give their labels away.
    columns, comma = ["label", "outcome", "seconds", "answered_at", "points"], ""
    for part in parts:
        kind = part.game.kind
        cards = Card.objects.filter(round__game=part.game, round__player=player).exclude(
            answered_at=None
        )
        for _pk, label, *rest in rows_by_key(cards, columns):
            values: list[Any] = [label and kind.name(label), *rest]
            answer = dict(zip(columns, values, strict=True))
            answer["seconds"] = known_seconds(answer["seconds"])
            yield f"{comma}\n    {dump({'game': part.game.name, **answer})}"
            comma = ","
    yield "\n  ]\n}\n"
