"""The ex-post methods and the statistics against crowd-kit and scikit-learn."""

from functools import partial
from math import inf
from random import Random

import pytest

from games.evaluation.expost import Votes, dawid_skene, majority_vote, message_passing
from games.evaluation.report import agreement

needs = partial(pytest.importorskip, reason="needs the oracles extra: make test-oracles")
crowdkit, metrics, pandas = needs("crowdkit.aggregation"), needs("sklearn.metrics"), needs("pandas")

pytestmark = pytest.mark.filterwarnings("ignore:::crowdkit")


def made_up_log(labels):
    rng, answers = Random(0), []
    skills = [rng.uniform(0.1, 0.9) for _ in range(40)]
    for task in range(300):
        truth = rng.choice(labels)
        for worker in rng.sample(range(40), rng.randint(3, 8)):
            label = truth if rng.random() < skills[worker] else rng.choice(labels)
            answers.append((str(task), str(worker), label))
    return pandas.DataFrame(answers, columns=["task", "worker", "label"])


@pytest.fixture
def log(request):
    if request.param in ("ab", "abcde"):
        return made_up_log(request.param)
    path = request.getfixturevalue("shared_data") / "crowd" / request.param / "answers.csv"
    rows = pandas.read_csv(path, dtype=str, usecols=["task", "worker", "label"])
    return rows.drop_duplicates(["task", "worker"])


def votes_of(log):
    return Votes(list(log.itertuples(index=False)))


@pytest.mark.parametrize("log", ["ab", "abcde", "dog", "web", "night-knights"], indirect=True)
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (majority_vote, crowdkit.MajorityVote),
        (partial(dawid_skene, steps=15, tolerance=0), partial(crowdkit.DawidSkene, 15, -inf)),
    ],
    ids=["majority vote", "Dawid-Skene"],
)
def test_each_labels_chance_is_crowd_kits(log, ours, theirs):
    votes = votes_of(log)
    scores, expected = ours(votes), theirs().fit_predict_proba(log).loc[votes.tasks, votes.labels]
    assert abs(scores / scores.sum(axis=0) - expected.to_numpy().T).max() < 1e-6


@pytest.mark.parametrize("log", ["ab", "bluebird", "temp", "polarity-amt"], indirect=True)
def test_message_passing_on_two_labels_is_crowd_kits(log):
    assert votes_of(log).decide(message_passing) == crowdkit.KOS().fit_predict(log).to_dict()


@pytest.mark.parametrize("tasks", [2, 5, 30, 100_000])
def test_the_statistics_are_scikit_learns(tasks):
    rng = Random(tasks)
    ours = ["a", "b", *rng.choices("abcd", [8, 4, 2, 1], k=tasks - 2)]
    theirs = [label if rng.random() < 0.6 else rng.choice("bcde") for label in ours]
    oracles = metrics.accuracy_score, metrics.cohen_kappa_score, metrics.adjusted_rand_score
    assert agreement(ours, theirs) == pytest.approx([oracle(ours, theirs) for oracle in oracles])
