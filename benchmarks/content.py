"""What the benchmarks' games hold."""

SLUG = "lights"
LABELS = ["black", "city", "stars", "aurora", "astronaut", "other"]  # the commonest first
FLOOR_ANSWER = "/games/floor/rounds/1/"  # an address that the server treats as play


def task_text(label: str, number: int) -> str:
    return f"Photograph {number} shows: {label}"
