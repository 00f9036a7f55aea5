"""The values that pass between the stages, and the pure engine."""
