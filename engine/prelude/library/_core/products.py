# The `@` operator.


class ndarray:
    def __matmul__(self, other):
        return np.matmul(self, other)

    def __rmatmul__(self, other):
        return np.matmul(other, self)

    def __imatmul__(self, other):
        np.matmul(self, other, out=self)
        return self

    def dot(self, b, out=None):
        return np.dot(self, b, out)
