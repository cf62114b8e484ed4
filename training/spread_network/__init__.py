"""Fitting the network that outlines chromosomes and reads their paints. Needs the `train` extra."""
