"""Builds, validates and releases chapters."""
