__attrs__ = [_attr.stand_in, _attr.uses_device]
