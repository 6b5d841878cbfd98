"""What serves coding agents apart from the protocol: set-up, hooks, usage counts, and a graph kept live."""
