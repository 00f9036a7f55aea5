"""Reading and writing Python: statements, names, imports and layout."""
