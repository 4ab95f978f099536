"""A proposal and its preview, in words."""

from collections.abc import Iterable
from copy import copy
from typing import Any

from games.aggregation.models import Proposal
from games.catalog.models import Game
from games.inference.state import Status
from games.studio.wording import describe_rule

EFFECTS = {
    "changed": "Solved with another label",
    Status.SOLVED: "Newly solved",
    Status.OPEN: "Reopened",
    Status.DISPUTED: "Newly disputed",
}


def player_names(game: Game, changes: Iterable[Proposal]) -> dict[int, str]:
    ids = [change.subject for change in changes if change.kind == Proposal.Kind.PLAYER]
    return dict(game.participants.filter(pk__in=ids).values_list("pk", "player__name"))


def describe(game: Game, change: Proposal, players: dict[int, str]) -> str:
    old, new = change.old, change.new
    if change.kind == Proposal.Kind.PLAYER:
        name = f" ({players[change.subject]})" if change.subject in players else ""
        move = "counted to excluded" if new["excluded"] else "excluded to counted"
        return f"Player {change.subject}{name}: from {move}."
    if change.kind == Proposal.Kind.CONTROL:
        task = game.tasks.filter(pk=change.subject).first()
        before, after = (label_name(game, values["truth"]) for values in (old, new))
        return f"Control {task or change.subject}: from “{before}” to “{after}”."
    moves = [
        f"{field.verbose_name} from {setting(old[field.name])} to {setting(new[field.name])}"
        for field in Game._meta.fields
        if field.name in new and field.editable
    ]
    sentences = [f"Settings: {', '.join(moves)}."] if moves else []
    if "first_release_rounds" in new:
        sentences.append("The rounds from gwap 0.1.0 are weighed again.")
    return " ".join(sentences)


def setting(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value or "empty")


def label_name(game: Game, key: str) -> str:
    return game.kind.name(key) or "a deleted label"


def rule_in_words(game: Game, change: Proposal) -> str:
    if change.kind != Proposal.Kind.RULE or change.confirmed_at:
        return ""
    game = copy(game)
    vars(game).update(change.new)
    return describe_rule(game)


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
