"""Every change to a game's settings, labels, controls and state, and its deletion."""
