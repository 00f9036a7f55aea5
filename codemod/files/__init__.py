"""Files on disk: git, reading and writing."""
