"""Writing the new statement and its imports."""
