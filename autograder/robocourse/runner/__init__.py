"""Runs a student's code in another process, and brings plain data back."""
