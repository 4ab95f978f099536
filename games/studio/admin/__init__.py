from games.studio.admin import events, games, jobs, players, rounds, tasks, users

__all__ = ["events", "games", "jobs", "players", "rounds", "tasks", "users"]
