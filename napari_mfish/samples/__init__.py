"""Simulated samples, and downloads of real ones."""
