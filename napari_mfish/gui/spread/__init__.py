"""The M-FISH panel, with its reader and samples."""
