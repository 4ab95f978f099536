"""`{% memo name=value ... %}`: render a part once for each language and set of values.

The part sees those values alone, so it cannot show one player what another was shown. Give it
plain data or a game. A game's counters change without its `changed_at`, so the part must not read
them. Wrap whole elements, and only on cards and reveals, which every round renders.
"""

from django import template
from django.template.base import FilterExpression, NodeList, Parser, Token, token_kwargs
from django.utils.translation import get_language

from games.catalog.models import Game

register = template.Library()

MOST_KEPT = 2000  # Renderings of one part. When there are this many, all are dropped.


class Memo(template.Node):
    def __init__(self, nodelist: NodeList, values: dict[str, FilterExpression]) -> None:
        self.nodelist, self.values = nodelist, values
        self.kept: dict[str, str] = {}

    def render(self, context: template.Context) -> str:
        values = {name: value.resolve(context) for name, value in self.values.items()}
        plain = [(v.pk, v.changed_at) if isinstance(v, Game) else v for v in values.values()]
        key = f"{get_language()}{plain}"
        if (html := self.kept.get(key)) is None:
            if len(self.kept) >= MOST_KEPT:
                self.kept.clear()
            html = self.kept[key] = self.nodelist.render(context.new(values))
        return html


@register.tag
def memo(parser: Parser, token: Token) -> Memo:
    values = token_kwargs(token.split_contents()[1:], parser)
    nodelist = parser.parse(["endmemo"])
    parser.delete_first_token()
    return Memo(nodelist, values)
