"""Counts work, where a test must show how it grows."""

import cProfile


def calls_of(function, work):
    """How often some work calls a function, and its result."""
    with cProfile.Profile() as profile:
        result = work()
    return sum(entry.callcount for entry in profile.getstats() if entry.code is function.__code__), result
