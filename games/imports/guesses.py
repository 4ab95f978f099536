"""When names that a source offers as labels may be something else, and the import must ask."""

import re
from collections.abc import Sequence

from games.tables.errors import Advice, SourceError, some_of
from games.tables.names import lookalikes, loosely

NUMBERED = r" ?[a-z]{0,2} ?\d.*| [a-z]"  # What follows "cam" in cam01, cam_B4 and cam A.
# By what they seem to be, the patterns of names as `words` gives them.
NOT_LABELS = {
    "the splits of a data set": (
        r"(train(ing)?|test(ing)?|val(id(ation)?)?|dev|eval(uation)?|hold ?out)"
        r"( ?(set|data|images))?( ?\d+)?|(fold|split) ?\d+"
    ),
    "cameras or sites": (
        r"(cam|camera|site|station|transect|deployment) .+"
        rf"|(cam|camera|ct|trap|site|station|transect|deployment|plot|loc|location)({NUMBERED})"
    ),
}
# Only a folder is doubted for these. In a column, a year or a code is a likely label.
NOT_LABEL_FOLDERS = NOT_LABELS | {
    "codes of cameras or sites": r"[a-z]{1,3} ?\d{2,3}",
    "batches or memory cards": (
        rf"(sd|card|sd card|batch|session|day|week|part|plate|roll)({NUMBERED})"
        r"|dcim|\d{3}(?=.*[a-z])[\w ]{4,6}"  # Cameras make folders such as 100MEDIA.
    ),
    "dates": (
        r"(photos from )?(19|20)\d\d([ .]?\d\d){0,2}"
        r"|(january|february|march|april|may|june|july|august|september|october|november|december)"
        r"( ?\d+)?"
    ),
    "folders for any files": r"(image|img|photo|picture|video|clip|file)s|audio|data|raw|jpe?g",
    "folders for files that have no label yet": (
        r"un(labell?ed|sorted) .+|unclassified|unsup(ervised)?|to ?(do|sort|label|check)"
        r"|(new|untitled) folder.*"
    ),
}
NO_CLASS = "-1"  # Hugging Face and scikit-learn give this to the rows that have no label.
NAME_THEM = Advice("Name the real labels", ["labels"])


def words(name: str) -> str:
    """`siteA` and `Site_A` both give `site a`."""
    return loosely(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def is_split(name: str) -> bool:
    return bool(re.fullmatch(NOT_LABELS["the splits of a data set"], words(name)))


def check_folder_names(names: Sequence[str]) -> None:
    for what, pattern in NOT_LABEL_FOLDERS.items():
        if doubted := [name for name in names if re.fullmatch(pattern, words(name))]:
            raise SourceError(
                f"The folders would become the labels, but some look like {what}: "
                f"{some_of(doubted)}.",
                NAME_THEM,
                Advice("Or say what the folders are", ["folder-labels", "no-folder-labels"]),
            )


def check_column(column: str, names: Sequence[str]) -> None:
    """One such name may be a label, like `train` among vehicles, so all must be in doubt."""
    if NO_CLASS in names and ("0" in names or len(names) == 1):  # Classes are numbered from 0.
        raise SourceError(
            f"The column {column!r} would give the labels {some_of(names)}, but {NO_CLASS} often "
            "means no label. Its rows are open tasks unless you name it too, after the others.",
            NAME_THEM,
        )
    for what, pattern in NOT_LABELS.items():
        if names and all(re.fullmatch(pattern, words(name)) for name in names):
            raise SourceError(
                f"The column {column!r} would give the labels {some_of(names)}, "
                f"which look like {what}.",
                Advice("Choose another column, or none,", ["truth-column"]),
                Advice("If they are the labels, name them", ["labels"]),
            )


def check_spellings(names: Sequence[str], are_folders: bool = False) -> None:
    if groups := lookalikes(names):
        listed = "; ".join(" and ".join(f"“{name}”" for name in group[:4]) for group in groups[:5])
        others = (
            "The files of a folder that is not named as a label are open tasks."
            if are_folders
            else "A spelling that is not named as a label goes to the label that it resembles."
        )
        raise SourceError(
            f"Some known answers differ only by punctuation or number format: {listed}. "
            f"They may be one label, or several. {others}",
            Advice("Name all the labels", ["labels"]),
        )
