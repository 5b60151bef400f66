import numpy as np

__attrs__ = [_attr.stand_in, _attr.array_function]


# A scalar is compared with every element, but two arrays must have the same shape. nan equals nan.
def _check(agree, actual, desired, heading, err_msg):
    a, b = np.asarray(actual), np.asarray(desired)
    if a.ndim > 0 and b.ndim > 0 and a.shape != b.shape:
        raise AssertionError(f"\n{heading}\n{err_msg}\n(shapes {a.shape}, {b.shape} mismatch)")
    is_wrong = np.asarray(~(agree(a, b) | (a == b) | np.isnan(a) & np.isnan(b)))
    if is_wrong.any():
        counts = f"Mismatched elements: {is_wrong.sum()} / {is_wrong.size}"
        raise AssertionError(_paraphrase(f"\n{heading}\n{err_msg}\n{counts}\n ACTUAL: {a!r}\n DESIRED: {b!r}"))


def assert_allclose(actual, desired, rtol=1e-07, atol=0, *, err_msg=""):
    heading = f"Not equal to tolerance rtol={rtol:g}, atol={atol:g}"
    _check(lambda a, b: np.isclose(a, b, rtol, atol), actual, desired, heading, err_msg)


def assert_array_equal(actual, desired, err_msg=""):
    _check(np.equal, actual, desired, "Arrays are not equal", err_msg)


def assert_array_almost_equal(actual, desired, decimal=6, err_msg=""):
    heading = f"Arrays are not almost equal to {decimal} decimals"
    _check(lambda a, b: abs(a - b * 1.0) < 1.5 * 10.0**-decimal, actual, desired, heading, err_msg)


def assert_almost_equal(actual, desired, decimal=7, err_msg=""):
    assert_array_almost_equal(actual, desired, decimal, err_msg)
