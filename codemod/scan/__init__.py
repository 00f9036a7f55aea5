"""Paths -> outcomes: find the files, and apply the rules to each."""
