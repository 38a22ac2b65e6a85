"""Plays random terms against the command line, and compares them with a model of the manual."""
