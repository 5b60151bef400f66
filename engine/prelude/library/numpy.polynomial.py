import numpy.polynomial.polynomial as polynomial
import numpy.polynomial.polyutils as polyutils
