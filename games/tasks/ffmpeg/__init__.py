"""Checking and converting recordings with PyAV. It runs in a child process, without Django."""
