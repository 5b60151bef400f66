# An instance of a `StructRef` type is one of a jitclass that has no methods. The package defines the types.

from _jitclass import JitClass, JitInstance


def new(struct_type):
    if not isinstance(struct_type._example, JitInstance):
        raise TypeError("structref.new takes a StructRef type")
    return JitClass(struct_type._example._owner)._allocate()
