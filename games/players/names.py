import random

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.utils.translation import gettext_lazy as _

ADJECTIVES = (
    "Amber Bold Brave Bright Calm Clever Cosmic Curious Daring Eager Gentle Golden Happy Jolly "
    "Keen Kind Lively Lucky Merry Nimble Patient Plucky Quick Quiet Silver Steady Sunny Swift"
)
ANIMALS = (
    "Badger Beaver Crane Dolphin Falcon Finch Fox Gecko Hare Hedgehog Heron Ibex Koala Lark Lemur "
    "Lynx Marmot Narwhal Ocelot Otter Owl Panda Penguin Puffin Raven Robin Seal Tapir Wombat Wren"
)

USERNAME_VALIDATORS = [
    # Guests' names have spaces, and letters of other alphabets could imitate someone's name.
    RegexValidator(
        r"^[A-Za-z0-9._-]{3,20}\Z",
        _("That name has a space, a sign that is not allowed, or the wrong length."),
    ),
    RegexValidator(
        "(?i)" + "[._-]*".join(["[s5]", "[il1]", "(m|rn)", "u", "[il1]", "[a4]", "t", "[e3]", "d"]),
        _("That name is kept for simulated players."),
        inverse_match=True,
    ),
]


def account_name(username: str) -> str | None:
    """The username, if it is fit to show. One made in the admin may be an e-mail address."""
    try:
        for validate in USERNAME_VALIDATORS:
            validate(username)
    except ValidationError:
        return None
    return username


def random_name() -> str:
    adjective, animal = random.choice(ADJECTIVES.split()), random.choice(ANIMALS.split())
    return f"{adjective} {animal} {random.randint(10, 68)}"
