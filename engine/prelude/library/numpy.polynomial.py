import numpy.polynomial.polynomial as polynomial
import numpy.polynomial.polyutils as polyutils
from numpy.polynomial.polynomial import Polynomial
