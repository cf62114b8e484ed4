"""Timing every feature through the API, the command line and the viewer."""
