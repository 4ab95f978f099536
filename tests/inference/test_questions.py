from itertools import repeat
from random import Random

import pytest

from games.inference.dealing import Pools
from games.inference.questions import QUESTIONS
from games.inference.questions.base import NotAnAnswer
from games.inference.rules.adaptive import AdaptiveRule
from games.inference.rules.paper import PaperRule
from games.inference.solving import settle_round
from games.inference.state import Knowledge, PlayedCard, PlayedRound, TaskState

LABELS = {"1": "cat", "2": "dog"}
CANDIDATES = ["Paris", "Paris, Texas"]


def ask(kind, **settings):
    return QUESTIONS[kind](LABELS, **settings)


def play(question, answers, **settings):
    rule, task = PaperRule(question=question, delta=0.5, threshold=0.75, **settings), TaskState()
    for given in answers:
        assert task.status == "open"
        card = PlayedCard(task, False, "answered", question.answer(given, CANDIDATES))
        settle_round(rule, PlayedRound(1, 0, [card], 0), Knowledge())
    return task


@pytest.mark.parametrize(
    ("kind", "given", "name"),
    [
        ("single", ["2"], "dog"),
        ("several", ["2", "1", ""], "cat | dog"),
        ("several", [""], "(none)"),
        ("open", ["  Big\u00a0 CA\u200bFE\u0301 "], "big café"),
        ("candidates", ["Paris, Texas"], "Paris, Texas"),
        ("candidates", [""], "(none)"),
    ],
)
def test_an_answers_name_reads_back_as_the_answer(kind, given, name):
    question = ask(kind)
    answer = question.answer(given, CANDIDATES)
    assert answer
    assert question.name(answer) == name
    assert question.read(name.upper(), CANDIDATES) == answer


@pytest.mark.parametrize("kind", QUESTIONS)
@pytest.mark.parametrize("given", [[], ["\0"], ["x" * 41]])
def test_nonsense_is_no_answer(kind, given):
    with pytest.raises(NotAnAnswer):
        ask(kind).answer(given, CANDIDATES)


def test_the_block_list_matches_whole_words_in_any_form():
    question = ask("open", blocked_words="Ass\nbad word")
    assert question.answer(["grass"]) == "=grass"
    for word in ("ASS", "a\u200bss", "wild ass!", "\uff41ss", "bad   word"):
        with pytest.raises(NotAnAnswer, match="block list"):
            question.answer([word])


def test_several_labels_are_solved_one_by_one_and_then_stay():
    question = ask("several")
    task = play(question, [["1"], ["1", "2"], ["2"]], decrement=0.1)
    assert (task.status, task.scores["1+"], "1-" in task.scores) == ("solved", 1, False)
    assert question.name(task.label) == "cat | dog"


def test_of_typed_words_only_the_agreed_one_is_public():
    question = ask("open")
    task = play(question, [["rude"], ["Cat"], ["cat "]])
    assert question.public_votes(task) == {"=cat": 2}


def test_candidates_are_ranked_with_those_nobody_chose():
    question = ask("candidates")
    task = play(question, [[""], ["Paris"], ["Paris"]])
    ranking = [("Paris", 1), ("(none)", 0.5), ("Paris, Texas", 0)]
    assert question.ranking(task.scores, CANDIDATES) == ranking


@pytest.mark.parametrize("kind", QUESTIONS)
def test_the_adaptive_rule_takes_one_label_only(kind):
    assert ("rule_name" in AdaptiveRule(question=ask(kind)).problems()) == (kind != "single")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("c\u034fat", "cat"),
        ("ca\u3164t\u2800", "cat"),
        ("\u2764\ufe0f", "\u2764"),
        ("bird\u2019s nest", "bird's nest"),
        ("İstanbul", "istanbul"),
        ("\u03aa\u0301", "\u0390"),
    ],
)
def test_words_that_look_alike_agree(one, other):
    question = ask("open")
    assert question.answer([one]) == question.answer([other])
    assert question.accepts(question.answer([one]))


def test_no_visible_part_of_a_word_is_dropped():
    assert ask("open").answer(["\U0001fae9"]) == "=\U0001fae9"  # newer than Python's tables
    with pytest.raises(NotAnAnswer, match="at most"):
        ask("open").answer(["cat" + " " * 400 + "dog"])


def test_the_block_list_knows_where_words_end_in_other_scripts():
    question = ask("open", blocked_words="猫\uff0cकम\nso\u00adft\nbad word\nc#")
    for word in ("黑猫", "बहुत कम", "soft", "soft_toy", "soft2", "bad-word", "C#"):
        with pytest.raises(NotAnAnswer, match="block list"):
            question.answer([word])
    for word in ("कमी", "software", "c"):
        assert question.answer([word]) == f"={word}"


def test_a_player_who_never_ticks_passes_no_more_controls_than_one_who_always_ticks_one():
    strata = QUESTIONS["several"](dict.fromkeys("1234", "")).strata
    pools = Pools(None, {}, strata, 4, Random(0))
    dealt = [stratum for _ in range(500) for stratum in pools.by_label(2, repeat)]
    assert dealt.count("=") / len(dealt) == pytest.approx(1 / 5, abs=0.03)
