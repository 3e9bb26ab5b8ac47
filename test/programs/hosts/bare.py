"""HDF5 through ctypes, for interpreters that have no h5py. ctypes too releases the GIL."""

import ctypes
import functools
import os

Id = ctypes.c_int64


class Hdf5:
    def __init__(self, path, name):
        library = ctypes.CDLL(path)
        library.H5Fcreate.restype = library.H5Screate_simple.restype = Id
        library.H5Dcreate2.restype = Id
        library.H5open()
        library.H5Eset_auto2(Id(0), None, None)
        integer = Id.in_dll(library, "H5T_NATIVE_INT_g")
        file = Id(library.H5Fcreate(os.fsencode(name), 2, Id(0), Id(0)))
        fits, larger = (Id(library.H5Screate_simple(1, (Id * 1)(n), None)) for n in (8, 16))
        x = Id(library.H5Dcreate2(file, b"x", integer, fits, Id(0), Id(0), Id(0)))
        self.values = (ctypes.c_int * 16)()
        # Partial calls have no frame, so the caller's line is the innermost.
        self.write, self.overrun = (
            functools.partial(library.H5Dwrite, x, integer, space, space, Id(0), self.values)
            for space in (fits, larger)
        )
        self.close = library.H5close
