"""What a project's formatters want: line width, quotes, order of imports, and C++ layout."""
