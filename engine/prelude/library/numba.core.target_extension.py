# The compiler records the target on each call inside the `with` block, so there is nothing to do at run time.
class target_override:
    _target: str

    def __new__(cls, name: Literal):
        return _make(cls, _static(name))

    def __enter__(self):
        pass

    def __exit__(self):
        pass
