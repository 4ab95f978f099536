"""Atomic writes, storages and safe downloads."""
