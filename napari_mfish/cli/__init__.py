"""The `napari-mfish` command."""
