"""A finding's place is the first frame that is not a library's, by where the code lives."""

import json
import subprocess
from pathlib import Path

import pytest
from lab import HDF5, PYTHON

SAVE = """#include <hdf5.h>
#ifndef LINKAGE
#define LINKAGE
#endif
LINKAGE int save(int value) {
    hid_t file = H5Fcreate("f.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate(H5S_SCALAR);
    hid_t set = H5Dcreate2(file, "d", H5T_NATIVE_SHORT, space, 0, 0, 0);
    H5Dwrite(set, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value);
    return H5Dclose(set) + H5Sclose(space) + H5Fclose(file);
}
"""
IN_LIBRARY, IN_MAIN = ("save.h", 9), ("main.c", 2)


def write(lab, name, text=""):
    path = lab.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def place(outcome, check="lossy-conversion"):
    location = outcome.finding(check)["location"]
    return Path(location["file"]).name, location["line"]


def with_header(lab, folder, *flags):
    write(lab, f"{folder}/save.h", SAVE)
    main = f'#include "{folder}/save.h"\nint main(void) {{ return !!save(70000); }}\n'
    return [lab.compile(write(lab, "main.c", main), "-DLINKAGE=static inline", *flags)]


def shared(lab, name, source):
    library = write(lab, name)
    command = ["cc", "-g", "-shared", "-fPIC", "-x", "c", source, f"-I{HDF5}/include", "-o"]
    subprocess.run([*command, library], check=True)
    return library


def with_library(lab, folder):
    library = shared(lab, f"{folder}/libsave.so", write(lab, "sources/save.h", SAVE))
    main = write(lab, "main.c", "int save(int);\nint main(void) { return !!save(70000); }\n")
    return [lab.compile(main, library, "-Wl,--no-as-needed")]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(
    ("folder", "marker", "expected"),
    [
        ("include", None, IN_LIBRARY),
        ("include", "pyvenv.cfg", IN_LIBRARY),
        ("usr/include", None, IN_LIBRARY),
        ("sw/include/io", "sw/lib/cmake/io.cmake", IN_MAIN),
        ("third_party/highfive/bits", None, IN_MAIN),
        ("build/_deps/io-src", None, IN_MAIN),
    ],
)
def test_header_is_judged_by_its_folder(lab, folder, marker, expected, level):
    if marker:
        write(lab, marker)
    assert place(lab.run(with_header(lab, folder, level))) == expected


@pytest.mark.parametrize(
    ("marker", "options", "expected"),
    [
        ("README", None, IN_LIBRARY),
        ("conda-meta/history", None, IN_MAIN),
        (".spack/spec.json", None, IN_MAIN),
        (".spack/spec.json", "libraries=-libsave", IN_LIBRARY),
        ("README", "libraries=libsave", IN_MAIN),
        ("README", "libraries=other,sources/", IN_MAIN),
        ("README", "libraries='other, *.h'", IN_MAIN),
        ("README", "libraries=libsav", IN_LIBRARY),
    ],
)
def test_shared_library_is_judged_by_its_prefix_and_the_option(lab, marker, options, expected):
    write(lab, f"prefix/{marker}")
    assert place(lab.run(with_library(lab, "prefix/lib"), options=options)) == expected


@pytest.mark.unsanitized
def test_preloaded_wrapper_is_a_library(lab):
    program = with_library(lab, "lib")
    outcome = lab.run(program, env={"LD_PRELOAD": f"{HDF5}/lib/libhdf5.so:lib/libsave.so"})
    assert place(outcome) == IN_MAIN
    assert "  through libsave\n" in outcome.stderr


@pytest.mark.parametrize("rule", ["highfive/*", "save.h:9", "save", "main.c:2"])
def test_suppression_matches_the_call_site_and_the_own_line(lab, rule):
    program = with_header(lab, "highfive")
    rules = write(lab, "rules", f"all:{rule}\n")
    assert lab.selected(program, f"suppressions={rules}").stderr == ""
    assert lab.run(program, options=f"suppressions={rules}").status == 0


def test_fingerprint_goes_by_the_call_site(lab):
    def fingerprint(folder):
        lab.run(with_header(lab, folder))
        sarif = json.loads(lab.h5san("report", lab.records, "--format", "sarif").stdout)
        return sarif["runs"][0]["results"][0]["partialFingerprints"]["h5san/v1"]

    assert fingerprint("highfive") == fingerprint("mine")


@pytest.mark.needs("h5py")
def test_any_installed_package_is_a_library_and_a_thread_without_own_frames_says_so(lab):
    package = """import h5py, numpy
def save(name):
    with h5py.File(name, "w") as f:
        f.create_dataset("d", (1,), "i1")[:] = numpy.array([999])
"""
    write(lab, "site-packages/store.py", package)
    script = """import store, threading
store.save("a.h5")
threading.Thread(target=store.save, args=["b.h5"]).start()
"""
    outcome = lab.run(lab.script(script), env={"PYTHONPATH": "site-packages"})
    places = {
        f["file"]: (Path(f["location"]["file"]).name, f["location"]["line"])
        for f in outcome.findings()
    }
    assert places == {"a.h5": ("script.py", 2), "b.h5": ("store.py", 4)}
    assert "  through store, h5py\n" in outcome.stderr
    assert "no frame on this stack is in your own code" in " ".join(outcome.stderr.split())


@pytest.mark.needs("xarray")
@pytest.mark.having("include/highfive")
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_highfive(lab, level):
    source = """#include <highfive/H5File.hpp>
namespace mesh {
template <class T> struct Writer {
    void save(HighFive::File &file, const std::vector<T> &values) const {
        file.createDataSet<short>("d", HighFive::DataSpace::From(values)).write(values);
    }
};
}
int main() {
    HighFive::File file("f.h5", HighFive::File::Truncate);
    auto run = [&] { mesh::Writer<int>().save(file, {1, 70000}); };
    run();
}"""
    outcome = lab.run([lab.compile(write(lab, "main.cpp", source), level)])
    stack = outcome.finding("lossy-conversion")["stack"]
    assert place(outcome) == ("main.cpp", 5)
    assert [f["line"] for f in stack if not f["library"]] == [5, 11, 12]
    assert stack[0]["function"] == "HighFive::detail::h5d_write"
    assert "main.cpp:5 in mesh::Writer::save\n" in outcome.stderr
    assert "  through highfive\n" in outcome.stderr


@pytest.mark.needs("netCDF4")
@pytest.mark.having("include/netcdf.mod")
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_netcdf_fortran(lab, level):
    source = """program model
  use netcdf
  call create('a.nc')
contains
  subroutine create(name)
    character(*) :: name
    integer :: file, dimension, variable, status
    status = nf90_create(name, NF90_NETCDF4, file)
    status = nf90_def_dim(file, 'x', 2, dimension)
    status = nf90_def_var(file, 'v', NF90_INT, [dimension], variable)
    status = nf90_put_var(file, variable, [1, 2])
    status = nf90_close(file)
  end subroutine
end program
"""
    outcome = lab.run([lab.compile(write(lab, "model.f90", source), level, "-lnetcdff")])
    (row,) = (row for row in outcome.report["io"] if row["object"] == "/v")
    own = [(f["function"], f["line"]) for f in row["stack"] if not f["library"]]
    assert own == [("create", 11), ("model", 3)]
    assert {"libnetcdf", "libnetcdff"} <= {frame["library"] for frame in row["stack"]}


@pytest.mark.needs("anndata", "pandas")
def test_anndata(lab):
    script = """import anndata, numpy
anndata.AnnData(numpy.ones((3, 2))).write_h5ad("a.h5ad")
anndata.read_h5ad("a.h5ad")
"""
    write(lab, "cells.py", script)
    rows = lab.run([PYTHON, "cells.py"]).report["io"]
    places = {(Path(r["location"]["file"]).name, r["location"]["line"]) for r in rows}
    assert places == {("cells.py", 2), ("cells.py", 3)}
