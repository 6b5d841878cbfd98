"""The language server protocol and the servers' descriptions. Knows nothing of symbols or the store."""
