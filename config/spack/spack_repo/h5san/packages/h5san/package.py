from pathlib import Path

from spack.package import depends_on, requires, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class H5san(CMakePackage):
    """A sanitizer for HDF5: a VOL connector that refuses reads and writes outside their dataset,
    explains failed calls with their source lines, and records how every transfer ran."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[6].as_uri()

    version("main", branch="main")

    requires("platform=linux")

    depends_on("c", type="build")
    depends_on("cmake@3.18:", type="build")
    depends_on("uthash", type="build")
    depends_on("elfutils")
    # h5san itself takes only the headers; programs that use its C API link the library.
    depends_on("hdf5@1.14: +shared")
    depends_on("mpi", when="^hdf5+mpi")

    def cmake_args(self):
        return [self.define("BUILD_TESTING", False)]

    def setup_run_environment(self, env):
        env.prepend_path("PYTHONPATH", self.prefix.lib.h5san.python)
