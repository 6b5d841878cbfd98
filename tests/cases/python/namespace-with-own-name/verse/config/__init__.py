def __getattr__(name):
    from . import loading

    return getattr(loading, name)
