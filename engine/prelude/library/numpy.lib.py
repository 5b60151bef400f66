# The package that holds `numpy.lib.stride_tricks`.
