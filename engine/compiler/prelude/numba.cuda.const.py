# A kernel can read any global array, which each launch copies to the device.
def array_like(ary):
    return ary
