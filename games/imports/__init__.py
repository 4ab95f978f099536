"""Turning a source, which is a table, a folder, a ZIP or an API request, into a game's tasks.

An import has three steps, whether the command, the admin (`jobs.py`) or the API asks for it.

1. Read the source into rows. This decides what an import accepts, and uses no database.
   - `formats.py` tells which sources are accepted, and which reader each gets. Start there.
   - `columns.py` has the columns that a table may have, and `tables.py` makes tasks of its rows.
     `games.tables` parses the table's file.
   - `folders.py` has the files that are accepted with no table, and the labels that folders give.
   - `folder_tables.py` chooses among the tables in a folder or a ZIP.
   - `file_access.py` and `archives.py` open the files in a folder or a ZIP, and limit their size.
   - `sources.py` has what the readers return, and what makes any row unusable.
   - `games.tasks` checks each image, recording and place.
2. Plan what to do with the rows (`planning.py`). This reads the game, and changes nothing.
   - `known_answers.py` chooses the labels and the controls. `guesses.py` doubts unlikely labels.
   - `identity.py` knows a file by its content, whatever its name.
   - `existing_tasks.py` deals with the rows whose id the game has already, and `updates.py`
     with those of them that would change their tasks.
   - `warnings.py` has the notes on controls and places.
3. Store the plan (`storing.py`). `pictures.py` makes its pictures.
"""
