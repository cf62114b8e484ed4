name: napari-mfish
display_name: M-FISH
