"""The one test behind every denial: where might a symbol be used, although the graph has no edge for it?"""
