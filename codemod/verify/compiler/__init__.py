"""`-p`: asking the user's compiler."""
