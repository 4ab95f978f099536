"""One module for each kind of question."""

from importlib import import_module
from pkgutil import iter_modules

from games.inference.questions.base import Question

QUESTIONS: dict[str, type[Question]] = {
    module.name: import_module(f"{__name__}.{module.name}").QUESTION
    for module in iter_modules(__path__)
    if module.name != "base"
}
