"""From the planes of a spread to a class for each chromosome pixel."""
