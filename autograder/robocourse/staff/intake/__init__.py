"""Reads what a TA brings: downloads, rosters and sheets."""
