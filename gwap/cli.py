"""The `gwap` command: Django's, with the demo kept apart from the user's own site."""

import gc
import os
import sys

from django.conf import settings
from django.core.management import execute_from_command_line

from games.db.outages import is_database_outage, is_outage
from games.files.disk import write_failure

# Django's own help would list gwap's commands among thirty others.
OVERVIEW = """\
usage: gwap COMMAND [OPTIONS]

Run a site
  demo       serve a game of simulated galaxies
  serve      serve the games and the admin
  backup     write the whole site to one file
  restore    fill an empty site from a backup
  verify     check scores, labels and points against the record

Run a game
  import     add tasks from a table, a folder or a ZIP
  settings   print, save or load a game's settings
  export     write labels, answers, links or a bundle
  evaluate   compare a game's labels with those of other methods

Try a rule
  replay     on a recorded crowd
  simulate   on a simulated one

`gwap COMMAND --help` gives a command's options. Django's commands work too,
such as migrate, check and changepassword: `gwap help` lists them all.
The site lives in GWAP_DATA_DIR, by default ~/.gwap."""


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(OVERVIEW)
        return
    gc.set_threshold(20_000)  # Loading Django makes many objects, and none of them is garbage.
    if sys.argv[1:2] == ["demo"]:
        os.environ["GWAP_DEMO"] = "true"
        os.environ["DJANGO_SETTINGS_MODULE"] = "gwap.settings"
    try:
        execute_from_command_line()
        sys.stdout.flush()
    except BrokenPipeError:  # A reader such as `head` has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Exiting flushes again.
        sys.exit(141)
    except (Exception, SystemExit) as error:  # Django exits after printing a CommandError.
        # SQLite reports most writes to a full disk as a mere "disk I/O error".
        if is_database_outage(error) and (failure := write_failure(settings.DATA_DIR)):
            print(failure, file=sys.stderr)
        if isinstance(error, SystemExit) or not is_outage(error) or "--traceback" in sys.argv:
            raise
        sys.exit(f"Stopped, as the disk, the database or the network failed: {error}")
    gc.freeze()  # Otherwise Python would search all of Django for garbage as it exits.
