# The file objects that `open` returns. The runtime moves bytes, and text is encoded and decoded here.

import _bytes


def _access(mode):
    access = mode.replace("b", "", 1) if "b" in mode else mode.replace("t", "", 1)
    _guard(len(access) == 1 and access in "rwax", UnsupportedError, "a file's mode must be r, w, a or x, with b or t")
    return access


def open(file, mode: Literal = "r", *, encoding=None, newline=None):
    if not isinstance(file, str):
        raise UnsupportedError(f"opening a {_name_of_type(file)} is not supported")
    if _may_contain(mode, "b") and (_is_constant(mode) or "b" in mode):
        _guard(encoding is None and newline is None, ValueError, _paraphrase("binary mode takes no options for text"))
        return _make(_BinaryFile, file, mode, _rt.stream_open(file, _access(mode)))
    is_kept = newline is not None
    if is_kept:
        is_plain = newline == "\n" or newline == "" and _access(mode) != "r"
        _guard(is_plain, UnsupportedError, "this newline option is not supported")
    limit = 0 if encoding is None else _bytes._limit_of(encoding)
    return _make(_TextFile, file, mode, _rt.stream_open(file, _access(mode)), limit, not is_kept)


class _File(iterator):
    @property
    def closed(self):
        return _rt.stream_is_closed(self._stream)

    def close(self):
        _rt.stream_close(self._stream)

    def flush(self):
        _rt.stream_flush(self._stream)

    def readlines(self, *, _type=_fresh(list)):
        return list(self, _type=_type)

    def writelines(self, lines, /):
        for line in lines:
            self.write(line)

    def _next(self):
        line = self.readline()
        return (line,) if len(line) > 0 else None

    def __enter__(self):
        self.flush()
        return self

    def __exit__(self):
        self.close()


class _BinaryFile(_File):
    name: str
    mode: str
    _stream: _ref

    def read(self, size=-1, /):
        return _bytes.literal(_rt.stream_read(self._stream, -1 if size is None else _index(size)))

    def readline(self):
        return _bytes.literal(_rt.stream_read_line(self._stream, False, 255))

    def write(self, data, /):
        text = _bytes.text_of(data.tobytes() if _has_member(data, "tobytes") else data)
        _rt.stream_write(self._stream, text)
        return len(text)

    def seek(self, offset, whence=0, /):
        return _rt.stream_seek(self._stream, _index(offset), _index(whence))

    def tell(self):
        return self.seek(0, 1)


class _TextFile(_File):
    name: str
    mode: str
    _stream: _ref
    # The encoding, as `_bytes._limit_of` gives it.
    _limit: int
    # Whether "\r\n" and "\r" are read as "\n".
    _translates: bool

    def read(self):
        text = _rt.bytes_decode(_rt.stream_read(self._stream, -1), self._limit)
        return text.replace("\r\n", "\n").replace("\r", "\n") if self._translates else text

    def readline(self):
        return _rt.bytes_decode(_rt.stream_read_line(self._stream, self._translates, self._limit), self._limit)

    def write(self, text, /):
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {_name_of_type(text)}")
        _rt.stream_write(self._stream, _rt.str_encode(text, self._limit))
        return len(text)
