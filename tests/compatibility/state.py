"""What a recorded state folder holds. Later releases may add arrays here, and change none."""

import numpy as np

OWNER = "sample"
OTHER_TOKEN, OTHER_USER = "deputy", "unix:4321"
PUBLIC_NAME = "größe 1"
DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64"
ARRAYS = {
    PUBLIC_NAME: np.array([[1, -2, 3], [400, -500, 32767]], np.int16),
    "scalar": np.array(2.5 - 1j),
    "empty": np.zeros((3, 0, 2), np.float32),
    "sixteen axes": np.arange(4.0).reshape((2, 2) + (1,) * 14),
    **{name: np.arange(-3, 3).reshape(2, 3).astype(name) for name in DTYPES.split()},
}
