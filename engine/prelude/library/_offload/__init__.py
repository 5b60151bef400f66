__attrs__ = [_attr.offload_support]
