"""From a posterior to a confidence that can be believed.

A posterior takes players' errors as independent, but a hard task misleads many of them the same
way. So the rule is also tried on expert controls, as if they were open. How much more often it is
wrong there than it expected is the share of misleading tasks, kept apart for those with dissent.
"""

from games.inference.state import CrowdState

FIRST_GUESS = {"unanimous": 0.06, "contested": 0.16}
GUESS_WORTH = 15  # The first guess counts as so many trials.
LEAST = 0.005


def kind(labels_given: int) -> str:
    return "contested" if labels_given > 1 else "unanimous"


def record_trial(
    crowd: CrowdState, labels_given: int, posterior: float, right: bool, weight: float
) -> None:
    trials, excess = crowd.trials.get(kind(labels_given), (0.0, 0.0))
    crowd.trials[kind(labels_given)] = [trials + weight, excess + weight * (posterior - right)]


def calibrated(crowd: CrowdState, labels_given: int, posterior: float, labels: int) -> float:
    trials, excess = crowd.trials.get(kind(labels_given), (0.0, 0.0))
    guess = FIRST_GUESS[kind(labels_given)]
    misleading = max(LEAST, (excess + GUESS_WORTH * guess) / (trials + GUESS_WORTH))
    return max(1 / labels, posterior * (1 - misleading))
