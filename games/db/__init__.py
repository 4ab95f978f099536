"""Locks, snapshots, queries that are compiled once, and outages. It knows no model."""
