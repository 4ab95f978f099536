"""Exports, bundles and a player's own data."""
