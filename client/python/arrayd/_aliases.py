"""NumPy's names for what the standard calls otherwise."""

from . import _core, _creation, _elementwise, _everyday, _reductions
from ._array import Array

# fmt: off
__all__ = [
    "absolute", "amax", "amin", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2",
    "arctanh", "around", "asanyarray", "bitwise_not", "conjugate", "degrees", "invert",
    "left_shift", "mod", "ndarray", "power", "radians", "right_shift", "true_divide",
]
# fmt: on

ndarray = Array
asanyarray = _creation.asarray

absolute = _core.abs
arccos = _core.acos
arccosh = _core.acosh
arcsin = _core.asin
arcsinh = _core.asinh
arctan = _core.atan
arctan2 = _core.atan2
arctanh = _core.atanh
around = _elementwise.round
bitwise_not = invert = _core.bitwise_invert
conjugate = _core.conj
degrees = _everyday.rad2deg
left_shift = _core.bitwise_left_shift
mod = _core.remainder
power = _core.pow
radians = _everyday.deg2rad
right_shift = _core.bitwise_right_shift
true_divide = _core.divide

amax = _reductions.max
amin = _reductions.min
