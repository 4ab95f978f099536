"""The CPU time of dealing, answering and closing, by the size of the game."""

import re
import sys
from argparse import ArgumentParser
from collections import defaultdict
from contextlib import ExitStack, closing
from random import Random
from statistics import mean, median

from benchmarks.browser import BadReply, Browser, Page
from benchmarks.content import FLOOR_ANSWER, LABELS, SLUG
from benchmarks.sites import Server, Site
from games.evaluation.crowd import Person, simulated_task
from games.inference.rules import RULES

MAX_GROWTH, MAX_TIMES_FLOOR = 1.3, 3.5
WARM_UP_ROUNDS = 8
DAYS_AGO = 30  # a refresh sums a player's week, and nobody answers a million tasks in one
PERSON = Person(skill=0.95)
FLOOR_REQUESTS = 24  # in a turn
STEPS = ["deal", "answer", "close"]

Costs = dict[str, list[float]]  # by step, the milliseconds of each request


class Floor:
    def __init__(self, server: Server) -> None:
        self.meter, self.browser = server.meter, Browser(server.port)
        self.form = {"csrfmiddlewaretoken": self.browser.request("GET", "/enter/"), "label": "city"}
        self.browser.close()

    def play(self, costs: Costs) -> None:
        with closing(self.browser):
            for _ in range(4):  # the floor is at its lowest once it is warm
                self.answer()
            self.meter.start()
            for number in range(1, FLOOR_REQUESTS + 1):
                self.answer()
                costs["answer"].append(
                    self.meter.lap() if number < FLOOR_REQUESTS else self.meter.stop()
                )

    def answer(self) -> None:
        Page(self.browser.request("POST", FLOOR_ANSWER, self.form)).expect("stored")


class Player:
    """Plays single rounds: as a new guest each time, unless it has a session."""

    def __init__(self, site: Site, server: Server, **cookies: str) -> None:
        self.site, self.server, self.cookies, self.rng = site, server, cookies, Random(0)

    def play(self, costs: Costs) -> None:
        meter = self.server.meter
        with closing(Browser(self.server.port, **self.cookies)) as browser:
            browser.open(f"/games/{SLUG}/")
            meter.start()
            browser.press("play")
            costs["deal"].append(meter.lap())
            browser.page.expect("Card 1 of ")
            size = int(re.findall(r"Card 1 of (\d+)", browser.page.html)[0])
            for number in range(1, size + 1):
                browser.page.expect(f"Card {number} of {size}")
                (truth,) = re.findall(r"shows: (\w+)", browser.page.html)
                shown = simulated_task(truth, LABELS, 0, self.rng)
                browser.press("label", PERSON.answer(shown, LABELS, self.rng))
                if number < size:
                    costs["answer"].append(meter.lap())
            costs["close"].append(meter.stop())
            browser.page.expect("Leaderboard")
            browser.page.expect('name="play"')
        if (stored := self.site.call("benchmarks.rewinding.rewind").result()) != size:
            raise BadReply(f"{size} answers were given, and {stored} stored.")


def summarise(runs: list[Costs]) -> dict[str, float]:
    """The median over runs of each step's mean, and of all steps' cost for each answer."""
    steps = {step: median(mean(run[step]) for run in runs) for step in runs[0]}
    each = (
        sum(map(sum, run.values())) / (len(run["answer"]) + len(run.get("close", [])))
        for run in runs
    )
    return steps | {"all": median(each)}


def measure(cases: list[Floor | Player], runs: int, rounds: int) -> list[dict[str, float]]:
    def run(rounds: int) -> list[Costs]:
        costs: list[Costs] = [defaultdict(list) for _ in cases]
        for _ in range(rounds):  # in turns, so that other load on the machine falls on all alike
            for case, own in zip(cases, costs, strict=True):
                case.play(own)
        return costs

    run(WARM_UP_ROUNDS)
    results = [run(rounds) for _ in range(runs)]
    return [summarise(list(own)) for own in zip(*results, strict=True)]


def report(floor: float, results: dict[tuple[str, int], dict[str, float]]) -> bool:
    """Print a Markdown table. True if the targets are met."""
    print(f"CPU ms. The floor is {floor:.2f}.\n")
    print("| player | tasks | deal | answer | close | all, an answer | / floor | / smallest |")
    print("| --- |" + " ---: |" * 7)
    met, smallest = True, min(size for _, size in results)
    for (player, size), cost in results.items():
        times_floor, growth = cost["all"] / floor, cost["all"] / results[player, smallest]["all"]
        figures = [*(cost[step] for step in STEPS), cost["all"], times_floor, growth]
        print(f"| {player} | {size:,} | {' | '.join(f'{x:.2f}' for x in figures)} |")
        met &= times_floor <= MAX_TIMES_FLOOR and growth <= MAX_GROWTH
    targets = f"{MAX_TIMES_FLOOR} times the floor, {MAX_GROWTH} times the smallest game"
    print(f"\nTargets {'met' if met else 'MISSED'}: at most {targets}.")
    return met


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.play", description=__doc__)
    add = parser.add_argument
    add("--postgres", default="", metavar="URL", help="a local server for scratch databases")
    add("--no-statistics", action="store_true", help="leave PostgreSQL's tables unanalysed")
    add("--sizes", type=int, nargs="+", default=[1000, 27_700, 277_000], metavar="TASKS")
    add("--rule", choices=RULES, default="paper")
    add("--runs", type=int, default=5)
    add("--rounds", type=int, default=20, help="in each run, for each size and player")
    options = parser.parse_args()
    if min(options.sizes) < 1000 or min(options.runs, options.rounds) < 1:
        parser.error("use at least 1000 tasks, one run and one round")

    with ExitStack() as stack:
        print("Building the games…", file=sys.stderr)
        sites = {size: Site(stack, options.postgres) for size in sorted(set(options.sizes))}
        built = {
            n: site.call("benchmarks.building.build_game", n, options.rule, DAYS_AGO)
            for n, site in sites.items()
        }
        floor = Floor(Site(stack, options.postgres, "benchmarks.floor_settings").serve())
        players = {}
        for size, site in sites.items():
            session = built[size].result()
            site.call("benchmarks.rewinding.mark", not options.no_statistics).result()
            server = site.serve()
            players["new", size] = Player(site, server)
            players["seen 99%", size] = Player(site, server, sessionid=session)
        players = dict(sorted(players.items()))

        print("Playing…", file=sys.stderr)
        bare, *costs = measure([floor, *players.values()], options.runs, options.rounds)
        # What was measured was a sound game, and rewinding left it so.
        sites[min(sites)].call("django.core.management.call_command", "verify").result()
    sys.exit(not report(bare["all"], dict(zip(players, costs, strict=True))))


if __name__ == "__main__":
    main()
