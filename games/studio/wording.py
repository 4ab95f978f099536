"""A game's settings, in words."""

from games.catalog.models import Game
from games.inference.rules.paper import PaperRule


def describe_rule(game: Game) -> str:
    rule = game.rule
    if rule.problems():
        return "These settings cannot work."
    words = describe_paper(rule) if isinstance(rule, PaperRule) else describe_adaptive(game)
    return f"{words} A task that is still open after answer {rule.cap:,} is disputed."


def describe_paper(rule: PaperRule) -> str:
    controls = rule.controls_per_round
    solving = (
        "One careful answer solves a task."
        if rule.agreeing == 1
        else f"{rule.agreeing:,} careful players who agree solve a task."
    )
    weighing = (
        f"A round has {rule.round_size} cards, {controls} of them "
        f"{'a control' if controls == 1 else 'controls'}; one wrong control leaves "
        f"its answers {rule.weight(1, controls):.0%} of their weight."
        if controls
        else "Rounds have no controls, so a careless answer weighs as much as a careful one."
    )
    if rule.decrement:
        solving += f" Each careful answer takes {rule.decrement:g} from the other labels' scores."
    return f"{solving} {weighing}"


def describe_adaptive(game: Game) -> str:
    return (
        "The game learns which labels each player gets right. Two or more players who agree solve "
        f"a task, once their label is {100 * game.certainty:g}% likely. A round has "
        f"{game.round_size} cards, with at most {game.controls_per_round} as controls, "
        "and fewer for players whom the game knows."
    )
