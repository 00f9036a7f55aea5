"""Asking the user's tests and compiler about the rewrites."""
