"""Turning a source, which is a table, a folder, a ZIP or an API request, into a game's tasks.

An import has three steps, whether the command, the admin (`jobs.py`) or the API asks for it.

1. Read the source into rows. This decides what an import accepts, and uses no database.
   - `formats.py` tells which sources are accepted, and which reader each gets. Start there.
   - `tables.py` has the columns that a table may have. `games.tables` parses the table's file.
   - `folders.py` has the files that are accepted with no table, and the labels that folders give.
   - `file_access.py` opens the files in a folder or a ZIP, and limits their size.
   - `sources.py` has what the readers return, and what makes any row unusable.
   - `games.tasks` checks each image, recording and place.
2. Plan what to do with the rows (`planning.py`). This reads the game, and changes nothing.
   - `known_answers.py` chooses the labels and the controls.
   - `existing_tasks.py` deals with the rows whose id the game has already.
3. Store the plan (`storing.py`).
"""
