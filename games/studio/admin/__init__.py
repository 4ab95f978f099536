__all__ = ["events", "games", "jobs", "players", "rounds", "tasks", "users"]
