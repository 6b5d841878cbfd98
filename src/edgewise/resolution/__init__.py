"""Layer 2: what to ask, how answers become edges, and how sure each edge is."""
