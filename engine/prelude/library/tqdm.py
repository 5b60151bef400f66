# The session draws the bar. `_counter` holds the count, the count at which to notify the session next, and the total.

__attrs__ = [_attr.stand_in]


class tqdm:
    _source: object
    _counter: buffer[int]

    # The ignored arguments only control the size, position, colour or refresh rate of the real tqdm's line.
    def __new__(
        cls,
        iterable=None,
        desc=None,
        total=None,
        leave=True,
        *,
        disable=False,
        unit="it",
        initial=0,
        postfix=None,
        ncols=None,
        dynamic_ncols=False,
        position=None,
        ascii=None,
        colour=None,
        mininterval=0.1,
        miniters=None,
        smoothing=0.3,
    ):
        bar = _make(tqdm, iterable, _buffer(int, 3))
        bar._counter[0] = _index(initial)
        bar._counter[2] = int(total) if total is not None else len(iterable) if _has_member(iterable, "__len__") else -1
        if not disable:
            label = "" if desc is None else str(desc)
            _request("bar.open", int, bar._counter, bar._counter[2], label, str(unit), bool(leave))
        if postfix is not None:
            bar.set_postfix(postfix)
        return bar

    # The cursor holds the source's cursor, and the number of iterations that are not counted yet.
    def __start__(self):
        return _step("start", self._source), 0

    def __seek__(self, cursor):
        self.update(cursor[1])
        return _step("seek", self._source, cursor[0]), 0

    def __more__(self, cursor):
        if _step("more", self._source, cursor[0]):
            return True
        self.close()
        return False

    def __item__(self, cursor):
        return _step("item", self._source, cursor[0])

    def __after__(self, cursor):
        return _step("after", self._source, cursor[0]), 1

    def __len__(self):
        return len(self._source) if self._source is not None else self._counter[2]

    def __enter__(self):
        return self

    def __exit__(self):
        self.close()

    @property
    def n(self):
        return self._counter[0]

    @property
    def total(self):
        return None if self._counter[2] < 0 else self._counter[2]

    def update(self, n=1):
        if not _is_integer(n):
            raise UnsupportedError("a progress bar counts in integers only")
        counter = self._counter
        counter[0] += int(n)
        if counter[0] >= counter[1]:
            counter[1] = counter[0] + _request("bar.count", int, counter)

    def refresh(self):
        _request("bar.refresh", int, self._counter)

    def reset(self, total=None):
        self._counter[0], self._counter[1] = 0, 0
        if total is not None:
            self._counter[2] = int(total)
        _request("bar.reset", int, self._counter, self._counter[2])

    def close(self):
        _request("bar.close", int, self._counter)

    def set_description(self, desc=None, refresh=True):
        _request("bar.label", int, self._counter, "" if desc is None else str(desc))

    def set_description_str(self, desc=None, refresh=True):
        self.set_description(desc)

    def set_postfix_str(self, s="", refresh=True):
        _request("bar.postfix", int, self._counter, str(s))

    def set_postfix(self, ordered_dict=None, refresh=True, **kwargs):
        items = _new_list(list[str], 0)
        if ordered_dict is not None:
            for name in ordered_dict:
                items.append(_postfix_item(name, ordered_dict[name]))
        _map(lambda pair: items.append(_postfix_item(*pair)), _pairs(kwargs))
        self.set_postfix_str(", ".join(items))

    # There is no `self`, since programs call this on the class as well as on a bar.
    @staticmethod
    def write(*arguments, end="\n"):
        print(arguments[-1], end=end)


def _postfix_item(name, value):
    text = str(value)
    if _is_real(value):
        short = format(value, ".3g").replace("e+0", "e+").replace("e-0", "e-")
        text = short if len(short) < len(text) else text
    return f"{name}={text}"


def trange(*arguments, **options):
    return tqdm(range(*arguments), **options)
