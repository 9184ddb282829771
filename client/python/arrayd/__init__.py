"""NumPy-style arrays that live in the arrayd daemon: `import arrayd as xp`.

It follows the Python Array API standard, and NumPy 2 where that is silent. Operations return at
once, and the daemon computes when a result is read. The first array opens the connection.
"""

from math import e as e
from math import inf as inf
from math import nan as nan
from math import pi as pi

from . import _core, _dask, _lazy
from ._aliases import *
from ._arranging import *
from ._array import Array as Array
from ._creation import *
from ._elementwise import *
from ._estimates import *
from ._everyday import *
from ._manipulation import *
from ._matrices import *
from ._products import *
from ._published import *
from ._reductions import *
from ._searching import *
from ._session import *
from ._statistics import *
from ._views import *

__array_api_version__ = "2025.12"
__version__ = _core.VERSION
newaxis = None

if _lazy.TYPE_CHECKING:
    from . import fft as fft
    from . import linalg as linalg
    from . import random as random
    from ._dtypes import *
    from ._formulas import *
    from ._gaps import *
    from ._sets import *
    from ._sorting import *
else:
    __getattr__, __dir__ = _lazy.find, _lazy.complete

_dask.register_on_import()
