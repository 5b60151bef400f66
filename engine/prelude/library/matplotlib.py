# jitpad opens no windows, so selecting a non-interactive backend has no effect.
def use(backend):
    if backend.lower() not in ("agg", "inline"):
        raise UnsupportedError("Agg and inline are the only backends of matplotlib here")
