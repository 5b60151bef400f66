# No copy is needed: a kernel can read any global array, and each launch copies it to the device.
def array_like(ary):
    return ary
