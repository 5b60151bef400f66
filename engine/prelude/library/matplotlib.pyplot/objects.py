# What pyplot's functions return.


def _method(send, function: Literal):
    return lambda self, *arguments, **options: send(self._handle, function, arguments, options)


class Figure:
    _handle: int
    _token: buffer[int]

    add_subplot = _method(_axes, "subplot")
    gca = _method(_axes, "gca")
    suptitle = _method(_set, "suptitle")
    colorbar = _method(_set, "colorbar")
    tight_layout = _method(_set, "tight_layout")
    clf = _method(_set, "clf")
    savefig = _method(_set, "savefig")
    show = _method(_set, "show")

    def _show(self):
        self.show()

    def __repr__(self):
        return "<Figure>"


class Axes:
    _handle: int
    _token: buffer[int]

    plot = _method(_lines, "plot")
    semilogx = _method(_lines, "semilogx")
    semilogy = _method(_lines, "semilogy")
    loglog = _method(_lines, "loglog")
    scatter = _method(_draw, "scatter")
    bar = _method(_draw, "bar")
    barh = _method(_draw, "barh")
    fill_between = _method(_draw, "fill_between")
    axhline = _method(_draw, "axhline")
    axvline = _method(_draw, "axvline")
    imshow = _method(_draw, "imshow")
    text = _method(_draw, "text")
    legend = _method(_set, "legend")
    grid = _method(_set, "grid")
    axis = _method(_set, "axis")
    set = _method(_set, "set")
    set_title = _method(_set, "title")
    set_xlabel = _method(_set, "xlabel")
    set_ylabel = _method(_set, "ylabel")
    set_xlim = _method(_limits, "xlim")
    set_ylim = _method(_limits, "ylim")
    set_xscale = _method(_set, "xscale")
    set_yscale = _method(_set, "yscale")
    set_xticks = _method(_set, "xticks")
    set_yticks = _method(_set, "yticks")
    set_xticklabels = _method(_set, "xticklabels")
    set_yticklabels = _method(_set, "yticklabels")
    set_aspect = _method(_set, "aspect")
    get_xlim = _method(_limits, "xlim")
    get_ylim = _method(_limits, "ylim")
    invert_xaxis = _method(_set, "xinvert")
    invert_yaxis = _method(_set, "yinvert")
    get_figure = _method(_figure, "gcf")

    def hist(self, *arguments, **options):
        return _histogram(self._handle, *arguments, **options)

    @property
    def figure(self):
        return self.get_figure()

    def __repr__(self):
        return "<Axes>"


# Imitates NumPy's object array of axes. The axes of one figure have consecutive handles.
class AxesArray(sequence):
    _first: int
    _token: buffer[int]
    shape: tuple

    def __len__(self):
        return self.shape[0]

    def __getitem__(self, index):
        if isinstance(index, tuple):
            return _fold(lambda axes, part: axes[part], index, self)
        if isinstance(index, slice):
            raise UnsupportedError("slicing an array of axes is not supported; make a list of it first")
        index = _position(index, len(self), "index is out of bounds for the array of axes")
        if len(self.shape) == 1:
            return Axes(self._first + index, self._token)
        return _make(AxesArray, self._first + index * self.shape[1], self._token, self.shape[1:])

    @property
    def size(self):
        return _fold(lambda size, length: size * length, self.shape, 1)

    @property
    def flat(self):
        return _make(AxesArray, self._first, self._token, (self.size,))

    def flatten(self):
        return self.flat

    def ravel(self):
        return self.flat

    def __repr__(self):
        return f"<array of axes, of shape {self.shape}>"


# The result of a drawing function. As a cell's value it displays nothing, since the figure is shown anyway.
class Artist:
    _handle: int
    _function: str

    def _show(self):
        pass

    def __repr__(self):
        return f"<Artist of {self._function}>"


class _Lines(sequence):
    _count: int

    def __len__(self):
        return self._count

    def __getitem__(self, index):
        _position(index, len(self), "list index out of range")
        return Artist(0, "plot")

    def _show(self):
        pass

    def __repr__(self):
        return "[" + _listing(self) + "]"
