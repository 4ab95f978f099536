"""CPU time of the set-up pages on a large game, and the estimate against a full simulation."""

from contextlib import ExitStack

from benchmarks.sites import Site
from games.inference.rules.adaptive import AdaptiveRule
from games.inference.rules.paper import PaperRule
from games.studio.estimates import estimate, play

LARGE, SIMULATED, CONTROLS = 190_000, 10_000, 40  # the first gives a million answers
LABELS = tuple("abcde")
RULES = {
    "paper": PaperRule(labels=LABELS),
    "paper, no promotion": PaperRule(labels=LABELS, promotion="none"),
    "adaptive": AdaptiveRule(labels=LABELS),
}


def main() -> None:
    for name, rule in RULES.items():
        answers, _, players = play(rule, SIMULATED, CONTROLS)
        print(f"{name}: {estimate(rule, SIMULATED, CONTROLS)}; in full {answers=}, {players=}")
    with ExitStack() as stack:
        site = Site(stack)
        site.call("benchmarks.building.build_game", LARGE, "paper").result()
        print(*site.call("benchmarks.setting_up_pages.time_pages").result(), sep="\n")


if __name__ == "__main__":
    main()
