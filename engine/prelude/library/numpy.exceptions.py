from builtins import AxisError
