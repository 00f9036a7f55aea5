"""`-p`: asking the user's compiler. Start reading at `inquiry`."""
