"""Tokens, scopes, expressions and the calls of macros."""
