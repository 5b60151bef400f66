# CUDA's vector types, such as `float32x4`, which is also `float4`.


class _Vector:
    _items: tuple

    def _item(self, index: Literal, name: Literal):
        if index >= len(self._items):
            raise AttributeError("a vector this short has no attribute '" + name + "'")
        return self._items[index]

    @property
    def x(self):
        return self._item(0, "x")

    @property
    def y(self):
        return self._item(1, "y")

    @property
    def z(self):
        return self._item(2, "z")

    @property
    def w(self):
        return self._item(3, "w")


# The constructor takes any mixture of numbers and shorter vectors.
def _vector_type(element, length: Literal):
    def construct(*parts):
        items = _fold(lambda items, part: (*items, *(part._items if isinstance(part, _Vector) else (part,))), parts, ())
        if len(items) != length or not _all(_map(_is_real, items)):
            raise TypeError("this vector type takes " + _constant_text(length) + " real numbers")
        return _Vector(_map(lambda item: _cast(_convert(item, element), element), items))

    return construct


int8x1 = _vector_type(int8, 1)
int8x2 = _vector_type(int8, 2)
int8x3 = _vector_type(int8, 3)
int8x4 = _vector_type(int8, 4)
int16x1 = _vector_type(int16, 1)
int16x2 = _vector_type(int16, 2)
int16x3 = _vector_type(int16, 3)
int16x4 = _vector_type(int16, 4)
int32x1 = _vector_type(int32, 1)
int32x2 = _vector_type(int32, 2)
int32x3 = _vector_type(int32, 3)
int32x4 = _vector_type(int32, 4)
int64x1 = _vector_type(int64, 1)
int64x2 = _vector_type(int64, 2)
int64x3 = _vector_type(int64, 3)
int64x4 = _vector_type(int64, 4)
uint8x1 = _vector_type(uint8, 1)
uint8x2 = _vector_type(uint8, 2)
uint8x3 = _vector_type(uint8, 3)
uint8x4 = _vector_type(uint8, 4)
uint16x1 = _vector_type(uint16, 1)
uint16x2 = _vector_type(uint16, 2)
uint16x3 = _vector_type(uint16, 3)
uint16x4 = _vector_type(uint16, 4)
uint32x1 = _vector_type(uint32, 1)
uint32x2 = _vector_type(uint32, 2)
uint32x3 = _vector_type(uint32, 3)
uint32x4 = _vector_type(uint32, 4)
uint64x1 = _vector_type(uint64, 1)
uint64x2 = _vector_type(uint64, 2)
uint64x3 = _vector_type(uint64, 3)
uint64x4 = _vector_type(uint64, 4)
float32x1 = _vector_type(float32, 1)
float32x2 = _vector_type(float32, 2)
float32x3 = _vector_type(float32, 3)
float32x4 = _vector_type(float32, 4)
float64x1 = _vector_type(float64, 1)
float64x2 = _vector_type(float64, 2)
float64x3 = _vector_type(float64, 3)
float64x4 = _vector_type(float64, 4)

char1 = int8x1
char2 = int8x2
char3 = int8x3
char4 = int8x4
short1 = int16x1
short2 = int16x2
short3 = int16x3
short4 = int16x4
int1 = int32x1
int2 = int32x2
int3 = int32x3
int4 = int32x4
long1 = int64x1
long2 = int64x2
long3 = int64x3
long4 = int64x4
longlong1 = int64x1
longlong2 = int64x2
longlong3 = int64x3
longlong4 = int64x4
uchar1 = uint8x1
uchar2 = uint8x2
uchar3 = uint8x3
uchar4 = uint8x4
ushort1 = uint16x1
ushort2 = uint16x2
ushort3 = uint16x3
ushort4 = uint16x4
uint1 = uint32x1
uint2 = uint32x2
uint3 = uint32x3
uint4 = uint32x4
ulong1 = uint64x1
ulong2 = uint64x2
ulong3 = uint64x3
ulong4 = uint64x4
ulonglong1 = uint64x1
ulonglong2 = uint64x2
ulonglong3 = uint64x3
ulonglong4 = uint64x4
float1 = float32x1
float2 = float32x2
float3 = float32x3
float4 = float32x4
double1 = float64x1
double2 = float64x2
double3 = float64x3
double4 = float64x4
