__attrs__ = [_attr.stand_in, _attr.uses_device, _attr.builtins_first]
