"""Staging and annotating in situ images of fly embryos (after Zhou and Peng 2007).

file → `align` → `Embryo` → features → stage range (tier 1) → terms (tier 2)
"""
