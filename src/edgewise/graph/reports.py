"""A graph's accuracy."""

from edgewise.graph.building import Building


class Reports(Building):
    pass
