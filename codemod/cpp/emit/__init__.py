"""Writing the new statement and its include."""
