"""What the source shows of a value or a place."""
