# Exception classes: hierarchies, causes, re-raising, and context managers that suppress.
class AppError(Exception):
    pass


class NotFound(AppError):
    def __init__(self, key):
        self.key = key

    def __str__(self):
        return f"no {self.key}"


class Quiet:
    def __enter__(self):
        return "entered"

    def __exit__(self, kind, error, trace):
        print("leaving", kind is None, repr(error))
        return isinstance(error, AppError)


def find(table, key):
    try:
        return table[key]
    except KeyError as error:
        raise NotFound(key) from error
    finally:
        print("looked for", key)


def keys(table):
    for key in "ab":
        yield find(table, key)


try:
    print(list(keys({"a": 1})))
except (ValueError, AppError) as error:
    print(error, error.key, error.args, repr(error.__cause__), type(error).__name__)

for raised in (AppError, AppError(1, 2), ValueError("plain")):
    try:
        try:
            raise raised
        except NotFound:
            print("wrong handler")
    except Exception as error:
        print(repr(error), str(error), error is raised if isinstance(error, AppError) else "")

with Quiet() as word:
    print(word)
with Quiet():
    raise AppError("hidden")
try:
    with Quiet():
        print(1 // 0)
except ZeroDivisionError as error:
    print(error)
find({}, "last")
