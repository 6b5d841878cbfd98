"""What C# adds to the generic binder."""
