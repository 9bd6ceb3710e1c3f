"""The AUC as a C function, for loops in numba, Cython or C.

`auc` is a ctypes function, `double auc(const void* labels, const void* scores, int64_t n)`. The
labels are `n` adjacent bools, and the scores `n` adjacent float64 values. It returns what
`rankroc.auc` does, or NaN for a NaN score, one class, a null pointer, `n` outside 2 to 2^32 - 1, or
a lack of memory. It cannot check the type or length of what the pointers point to.

It needs no GIL, starts no thread, and may be called from many threads at once.

Examples
--------
>>> import numpy as np
>>> from rankroc import lowlevel
>>> y, x = np.array([False, False, True, True]), np.array([0.1, 0.4, 0.35, 0.8])
>>> lowlevel.auc(y.ctypes.data, x.ctypes.data, len(y))
0.75
"""

from ctypes import CFUNCTYPE, c_double, c_int64, c_void_p

from rankroc import _core

__all__ = ["auc"]

auc = CFUNCTYPE(c_double, c_void_p, c_void_p, c_int64)(_core.PLAIN_AUC_ADDRESS)
