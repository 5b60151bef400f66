from _named_tuples import namedtuple

__attrs__ = [_attr.complete_classes, _attr.inline_if_cheap]
