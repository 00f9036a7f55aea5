"""Reading and writing C++: tokens, scopes, expressions, messages and layout."""
