"""What Ruby adds to the generic binder."""
