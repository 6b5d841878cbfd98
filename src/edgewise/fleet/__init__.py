"""Many repositories as one graph. docs/fleet.md describes it.

A repository is *taken* (its files archived and parsed), then *indexed* beside the packages that it imports, which gives
its *part* of the tables. Parts are gathered in *shards*, and the *links* are what only all of them together tell.
"""
