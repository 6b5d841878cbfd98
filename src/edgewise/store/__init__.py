"""What is kept on disk: the published DuckDB index, and the cache that makes updates cheap."""
