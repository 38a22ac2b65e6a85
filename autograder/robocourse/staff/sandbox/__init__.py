"""Runs submissions confined, on one machine or on a cluster."""
