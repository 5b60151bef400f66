# An instance of a `StructRef` type is one of a jitclass that has no methods. The package defines the types.

import _jitclass


def new(struct_type):
    if not isinstance(struct_type._example, _jitclass.JitInstance):
        raise TypeError("structref.new takes a StructRef type")
    return _jitclass.JitClass(struct_type._example._owner)._allocate()
