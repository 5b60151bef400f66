__attrs__ = [_attr.complete_classes]
