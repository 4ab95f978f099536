"""The rules that turn rounds into solved tasks."""

from games.inference.rules.adaptive import AdaptiveRule
from games.inference.rules.base import Rule
from games.inference.rules.paper import PaperRule

RULES: dict[str, type[Rule]] = {"paper": PaperRule, "adaptive": AdaptiveRule}
