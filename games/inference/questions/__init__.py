"""The kinds of question. Importing this package registers gwap's own."""

from importlib import import_module

from games.inference.questions.base import QUESTIONS, NotAnAnswer, Question, register

__all__ = ["QUESTIONS", "NotAnAnswer", "Question", "register"]

for module in ("single", "several", "candidates", "open"):  # Forms offer them in this order.
    import_module(f"{__name__}.{module}")
