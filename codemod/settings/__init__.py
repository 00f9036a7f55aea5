"""What a project's own files say: our keys, other tools' tables, its packages and tests."""
