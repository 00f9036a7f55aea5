"""Files on disk: their paths, git, reading and writing."""
