"""Comparing solvers: on one spread, pixel by pixel, and over many cells."""
