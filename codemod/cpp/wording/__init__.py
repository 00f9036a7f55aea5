"""The words of a generated message."""
