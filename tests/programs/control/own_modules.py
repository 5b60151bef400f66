# The user's own module runs once, and its globals stay its own.
import geometry
from geometry import area

calls = "mine"
print(area(2, 3), geometry.area(0.5, 4), geometry.calls, calls, __name__)
try:
    import no_such_module
except ImportError as error:
    print(error)
