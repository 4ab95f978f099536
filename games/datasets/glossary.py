"""What a bundle's tables and columns mean, for its data card and its Croissant metadata."""

from games.inference.questions import Question

TABLES = {
    "labels": "One row for each task.",
    "answers": "One row for each answer, in the order in which rounds closed.",
    "links": "One row for each candidate or typed word of each task.",
}
SHARED = {
    "task": "The task's id.",
    "status": "The task's: solved, open, or disputed if players did not agree.",
}
COLUMNS = {
    "labels": {
        "label": "The label of a solved task, or the best guess for a disputed one.",
        "answers": "How many answers carried weight before the task left play.",
        "confidence": "The chance that the label is right, if the game's rule gives one.",
        "decided_by": "Who decided a solved task: players, expert, or accepted if the label was "
        "only leading when the designer ended the game.",
        "review": "Why the task was sent to review.",
        "text": "The text that players saw.",
    },
    "answers": {
        "worker": "The player's pseudonym, which holds in this game alone.",
        "label": "The player's answer.",
        "round": "The round's number in the game.",
        "control": "Whether the task was dealt as a control.",
        "reliability": "The weight of the round's answers, from 0 to 1.",
        "seconds": "How long the player took. Empty if the server's clock stepped back.",
    },
    "links": {
        "candidate": "The candidate, or the word.",
        "rank": "1 for the task's highest score.",
        "score": "The evidence for it, from 0 to 1. Empty for an expert control.",
        "chosen": "Whether it is the answer of a solved task.",
    },
}
DEGREES = {"lat": "Latitude, in degrees.", "lon": "Longitude, in degrees."}
FILES = {
    f"{kind}_file": f"Its file under {folder}/, or its address."
    for kind, folder in (("image", "images"), ("audio", "audio"), ("video", "video"))
}


def meaning(question: Question, what: str, column: str, cell_type: type) -> str:
    if what == "labels" and (own := question.export_columns.get(column)):
        return own.meaning
    known = SHARED | COLUMNS[what] | FILES | (DEGREES if cell_type is float else {})
    return known.get(column, "Imported with the task.")
