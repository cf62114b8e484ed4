"""The fly embryo panel."""
