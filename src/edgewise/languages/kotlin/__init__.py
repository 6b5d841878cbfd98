"""What Kotlin adds to the generic binder."""
