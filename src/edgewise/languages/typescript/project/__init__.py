"""What the project's settings say: where imports lead, and how the server is set up."""
