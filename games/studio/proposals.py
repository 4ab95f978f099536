"""A proposal and its preview, in words."""

from collections.abc import Iterable
from copy import copy
from typing import Any

from games.aggregation.models import Proposal
from games.catalog.models import Game
from games.catalog.setting_fields import setting_field
from games.inference.settings import SETTINGS
from games.inference.state import Status

EFFECTS = {
    "changed": "Solved with another label",
    Status.SOLVED: "Newly solved",
    Status.OPEN: "Reopened",
    Status.DISPUTED: "Newly disputed",
}


def player_names(game: Game, changes: Iterable[Proposal]) -> dict[int, str]:
    ids = [change.subject for change in changes if change.about == Proposal.About.PLAYER]
    return dict(game.participants.filter(pk__in=ids).values_list("pk", "player__name"))


def describe(game: Game, change: Proposal, players: dict[int, str]) -> str:
    old, new = change.old, change.new
    if change.about == Proposal.About.PLAYER:
        name = f" ({players[change.subject]})" if change.subject in players else ""
        move = "counted to excluded" if new["excluded"] else "excluded to counted"
        return f"Player {change.subject}{name}: from {move}."
    if change.about == Proposal.About.CONTROL:
        task = game.tasks.filter(pk=change.subject).first()
        before, after = (label_name(game, values["truth"]) for values in (old, new))
        return f"Control {task or change.subject}: from “{before}” to “{after}”."
    was, now = with_values(game, old), with_values(game, new)
    moves = [
        f"{setting_field(name).verbose_name} from {shown(before)} to {shown(after)}"
        for name in ["rule_name", *SETTINGS]
        if (before := was.setting(name)) != (after := now.setting(name))
    ]
    sentences = [f"Settings: {', '.join(moves)}."] if moves else []
    if "first_release_rounds" in new:
        sentences.append("The rounds from gwap 0.1.0 are weighed again.")
    return " ".join(sentences)


def with_values(game: Game, columns: dict[str, Any]) -> Game:
    game = copy(game)
    game.set_settings(columns)
    return game


def shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if value in (None, ""):
        return "empty"
    return f"{value:g}" if isinstance(value, float) else str(value)


def label_name(game: Game, key: str) -> str:
    return game.kind.name(key) or "a deleted label"


def rule_in_words(game: Game, change: Proposal) -> str:
    if change.about != Proposal.About.RULE or change.confirmed_at:
        return ""
    return with_values(game, change.new).rule.in_words()


def effects(game: Game, change: Proposal) -> list[dict[str, Any]]:
    def standing(status: str, label: str) -> str:
        return label_name(game, label) if status == Status.SOLVED else f"({status})"

    rows = []
    for key, name in EFFECTS.items():
        effect = (change.preview or {}).get(key, {"count": 0, "examples": []})
        tasks = game.tasks.in_bulk([pk for pk, *_ in effect["examples"]])
        examples = [
            (tasks[pk], standing(*before), standing(*after))
            for pk, before, after in effect["examples"]
            if pk in tasks
        ]
        rows.append({"name": name, "count": effect["count"], "examples": examples})
    return rows
