"""Numbers of things, as messages and charts write them."""

from django.template.defaultfilters import pluralize


def counted(number: int, noun: str) -> str:
    """Such as "1 task" or "2,500 tasks"."""
    return f"{number:,} {noun}{pluralize(number)}"
