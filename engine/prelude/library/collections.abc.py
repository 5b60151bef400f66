from typing import Callable, Generator, Hashable, Iterable, Iterator, Mapping, Sequence
