"""`--verify`: asking the user's tests."""
