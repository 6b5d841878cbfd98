"""The run that brings an index up to date: extract, bind, ask, publish."""
