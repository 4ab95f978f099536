"""What a few simulated players solve with four controls, in a live game and in the simulator."""

from argparse import ArgumentParser
from contextlib import ExitStack

from benchmarks.sites import Site
from games.inference.rules import RULES

TEAMS = [(5, 0.97), (4, 1.0)]  # How many players, and how often each is right.


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.small_teams", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    print("| rule | players | game | solved rightly | after 100 rounds | rounds |")
    print("| --- | --- | --- | ---: | ---: | ---: |")
    for rule in RULES:
        for players, accuracy in TEAMS:
            with ExitStack() as stack:
                site = Site(stack)
                runs = site.call("benchmarks.small_team_games.play", rule, players, accuracy, seed)
                for game, counts in runs.result().items():
                    cells = " | ".join(f"{count:,}" for count in counts)
                    print(f"| `{rule}` | {players} at {accuracy:.0%} | {game} | {cells} |")


if __name__ == "__main__":
    main()
