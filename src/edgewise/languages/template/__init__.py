"""Server-side templates."""
