"""Statements, names and what an assertion claims."""
