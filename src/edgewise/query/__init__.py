"""Questions to a published index."""
