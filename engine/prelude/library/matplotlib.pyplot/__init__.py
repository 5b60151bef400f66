__attrs__ = [_attr.stand_in]
