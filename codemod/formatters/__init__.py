"""What a project's formatters want: line width, order of imports, and C++ layout."""
