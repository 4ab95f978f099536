"""The demo's game: made, and played by simulated players up to the moment a visitor arrives."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle, islice
from random import Random

from django.db import transaction
from rich.progress import Progress

from games.catalog.models import Game, Label
from games.demo.crowd import SIMULATED, Subject, Visitors
from games.demo.galaxies import SHAPES, draw
from games.design.changes import open_game
from games.evaluation.crowd import Person
from games.inference.state import Status
from games.rewards.jobs import refresh_leaderboard
from games.rounds.models import Card
from games.tasks.adding import add_tasks
from games.tasks.images import store_image
from games.tasks.models import Task

# Expert controls, tasks that simulated players finish, and tasks that they leave for the visitor.
CONTROLS, FINISHED, LEFT = 55, 70, 130
FAINT_SHARE = 0.25
ENOUGH_TO_PLAY = 20
COVER_SEED = 3
TASK_PREFIX = "simulated-sky-"
# Below the usual 0.875, so that a fourth answer solves a task even after one wrong control.
THRESHOLD = 0.85

DESCRIPTION = (
    "Help to sort a survey of the sky. "
    "In this demo, the pictures and the earlier players are simulated."
)
SIGNS = {
    "spiral": "Blue arms wind around one golden centre.",
    "elliptical": "A smooth golden glow, with no arms.",
    "edge-on": "A thin streak, often split by dark dust.",
    "merger": "Two centres, with long tails.",
    "star": "A sharp point with four spikes.",
}
TUTORIAL = ["spiral", "edge-on", "merger"]
GUIDE = 2 * list(SIGNS)


def playable_demo() -> Game | None:
    """An open demo game with enough tasks that no visitor has met."""
    games = Game.objects.filter(state=Game.State.OPEN, tasks__name=f"{TASK_PREFIX}0")
    for game in games.order_by("-pk"):
        met = Card.objects.filter(round__game=game).exclude(player__name__startswith=SIMULATED)
        fresh = game.tasks.filter(status=Status.OPEN).exclude(pk__in=met.values("task"))
        if fresh.count() >= ENOUGH_TO_PLAY:
            return game
    return None


def make_demo(progress: Progress) -> Game:
    rng = Random(Game.objects.count())  # The first demo is the same on every site.
    subjects = pick_subjects(rng)
    seeds = [rng.getrandbits(64) for _ in subjects]
    # Threads are enough: numpy and Pillow release the interpreter's lock.
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        stored = pool.map(store_picture, subjects.values(), seeds)
        images = list(progress.track(stored, len(subjects), description="Drawing the sky"))
    game = stage_game(subjects, images, rng, progress)
    game.cover = store_image(draw("spiral", COVER_SEED))
    game.save()
    return game


def pick_subjects(rng: Random) -> dict[str, Subject]:
    """By task name, in the order of play. Each batch has all shapes evenly; controls are clear."""
    batches = (list(islice(cycle(SHAPES), size)) for size in (CONTROLS, FINISHED, LEFT))
    shapes = [shape for batch in batches for shape in rng.sample(batch, len(batch))]
    return {
        f"{TASK_PREFIX}{n}": Subject(shape, faint=n >= CONTROLS and rng.random() < FAINT_SHARE)
        for n, shape in enumerate(shapes)
    }


def store_picture(subject: Subject, seed: int) -> str:
    return store_image(draw(subject.shape, seed, subject.faint))


@transaction.atomic
def stage_game(
    subjects: dict[str, Subject], images: list[str], rng: Random, progress: Progress
) -> Game:
    """Make a new game, whole or not at all. No game that exists is changed."""
    game = new_game()
    visitors = Visitors(game, subjects, rng)
    tasks = [Task(name=name, image=image) for name, image in zip(subjects, images, strict=True)]
    for task in tasks[:CONTROLS]:
        task.truth = visitors.keys[subjects[task.name].shape]
    bar = progress.add_task("Simulating players", total=FINISHED + LEFT)

    # The first batch is played to its end.
    add_tasks(game, tasks[:-LEFT])
    set_lessons(game, visitors.keys)
    open_game(game)
    while game.tasks_open:
        # A few play long and most play once, so the foot of the leaderboard is within reach.
        visitors.visit(Person(rng.uniform(0.93, 1), max(1, 16 // (visitors.visits + 1))))
        game.refresh_from_db()
        progress.update(bar, completed=FINISHED - game.tasks_open)

    # The second is left one careful answer short.
    add_tasks(game, tasks[-LEFT:])
    regulars = game.rule.agreeing - 1
    for done in range(1, regulars + 1):
        visitors.visit(Person(0.99, LEFT, lapses=0))  # This player answers every remaining task.
        progress.update(bar, completed=FINISHED + LEFT * done // regulars)
    game.refresh_from_db()
    refresh_leaderboard(game.pk)
    return game


def set_lessons(game: Game, keys: dict[str, str]) -> None:
    for lesson, shapes in [(Task.Lesson.TUTORIAL, TUTORIAL), (Task.Lesson.GUIDE, GUIDE)]:
        for shape in shapes:
            task = game.tasks.filter(truth=keys[shape], lesson="").earliest("seq")
            task.lesson, task.explanation = lesson, SIGNS[shape] if shapes is TUTORIAL else ""
            task.save(update_fields=["lesson", "explanation"])


def new_game() -> Game:
    taken = set(Game.objects.values_list("slug", flat=True))
    suffixes = (f"-{n}" if n > 1 else "" for n in count(1))
    suffix = next(suffix for suffix in suffixes if f"galaxies{suffix}" not in taken)
    game = Game.objects.create(
        name=f"Galaxies{suffix.replace('-', ' ')}",
        slug=f"galaxies{suffix}",
        question="What is in the middle of this picture?",
        description=DESCRIPTION,
        threshold=THRESHOLD,
    )
    for position, shape in enumerate(SHAPES):
        Label.objects.create(game=game, name=shape, description=SIGNS[shape], position=position)
    return game
