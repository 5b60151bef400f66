__attrs__ = [_attr.complete_classes, _attr.inline_if_cheap, _attr.knows_instances]
