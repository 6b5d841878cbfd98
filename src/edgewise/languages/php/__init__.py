"""What PHP adds to the generic binder."""
