"""Files on disk: finding, reading and writing them, and their settings."""
