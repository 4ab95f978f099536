"""Signing up and in, through allauth, and where gwap departs from it."""
