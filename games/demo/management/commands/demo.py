from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import locks
from django.core.management import CommandError, call_command
from django.utils.crypto import salted_hmac
from rich.progress import Progress

from games.catalog.commands import DatabaseCommand, add_address_arguments, site_address
from games.demo.staging import make_demo, playable_demo

ADMIN = "admin"


class Command(DatabaseCommand):
    help = "Serve a game of simulated galaxies, from a data folder of its own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)

    def execute(self, *args: Any, **options: Any) -> str | None:
        if not settings.DEMO:  # Refuse before a real site's database is migrated.
            raise CommandError("The demo keeps away from your own site: start it as `gwap demo`.")
        try:
            return super().execute(*args, **options)
        except KeyboardInterrupt:
            raise CommandError("Stopped. Run `gwap demo` to start again.", returncode=130) from None

    def handle(self, host: str, port: int, **options: Any) -> None:
        with (settings.DATA_DIR / "demo.lock").open("w") as file:
            locks.lock(file, locks.LOCK_EX)  # Two starts must not make two games.
            if not (game := playable_demo()):
                with Progress() as progress:
                    game = make_demo(progress)
            login = admin_login()
        self.stdout.write(f"Play    {site_address(host, port)}{game.get_absolute_url()}")
        self.stdout.write(f"Login   {login}")
        call_command("serve", host=host, port=port)


def admin_login() -> str:
    # Derived from the site's generated secret, so every start can print it and none stores it.
    password = salted_hmac("demo admin", ADMIN, algorithm="sha256").hexdigest()[:16]
    if not (user := User.objects.filter(username=ADMIN).first()):
        User.objects.create_superuser(ADMIN, password=password)
    elif not user.check_password(password):
        return f"{ADMIN}, with the password that you gave it"
    return f"{ADMIN}, password {password}"
