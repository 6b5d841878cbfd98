class Verse:
    pass
