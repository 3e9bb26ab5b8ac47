"""Which folder of src/ may include which, and what the binaries need and export."""

import graphlib
import re
import subprocess

import pytest
from lab import H5SAN, PLUGINS, PREFIX, SOURCE

# Each folder may include these, and whatever they may.
ARROWS = {
    "base": [],
    "model": ["base"],
    "symbol": ["model"],
    "host": ["symbol"],
    "record": ["symbol"],
    "state": ["host", "record"],
    "checks": ["state"],
    "vol": ["checks"],
    "analyze": ["symbol"],
    "render": ["analyze"],
    "cli": ["render"],
    "preload": ["base"],
}
LIBRARY = PLUGINS / "libh5san.so"
C_LIBRARY = re.compile(r"(lib(c|m|dl|rt|pthread|gcc_s|asan|ubsan|tsan)|ld[\w-]*)\.so")


def reachable(folder):
    return {folder}.union(*map(reachable, ARROWS[folder]))


def includes(folder):
    for path in sorted((SOURCE / "src" / folder).glob("*.*")):
        for header in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.M):
            yield path.name, header


def readelf(flag, binary):
    return subprocess.check_output(["readelf", "--wide", flag, binary], text=True)


def dynamic_symbols(binary, defined):
    rows = [line.split() for line in readelf("--dyn-syms", binary).splitlines()]
    rows = [row for row in rows if len(row) >= 8 and row[4] in ("GLOBAL", "WEAK")]
    return {row[7].split("@")[0] for row in rows if (row[6] != "UND") == defined}


def test_every_c_folder_has_a_place_in_an_order_without_cycles():
    folders = {path.parent.name for path in (SOURCE / "src").glob("*/*.c")}
    assert set(graphlib.TopologicalSorter(ARROWS).static_order()) == folders


@pytest.mark.parametrize("folder", ARROWS)
def test_folder_includes_only_what_lies_below_it(folder):
    forbidden = {*ARROWS, ".."} - reachable(folder)
    found = list(includes(folder))
    assert found
    assert [(name, header) for name, header in found if header.split("/")[0] in forbidden] == []


@pytest.mark.parametrize("folder", sorted(reachable("cli")))
def test_the_commands_half_includes_neither_hdf5_nor_mpi(folder):
    foreign = re.compile(r"H5|hdf5|mpi\.h|h5san\.h")
    assert [(name, header) for name, header in includes(folder) if foreign.match(header)] == []


@pytest.mark.parametrize("binary", [LIBRARY, H5SAN], ids=["plugin", "command"])
def test_binary_needs_only_the_c_library(binary):
    needed = re.findall(r"\(NEEDED\).*\[(.+)\]", readelf("--dynamic", binary))
    assert any(name.startswith("libc.so") for name in needed)
    assert [name for name in needed if not C_LIBRARY.match(name)] == []
    wanted = dynamic_symbols(binary, defined=False)
    assert "dlopen" in wanted
    assert [name for name in wanted if re.match(r"H5|P?MPI_|ompi_|dwfl_|dwarf_|_?Py", name)] == []


def test_plugin_exports_the_public_header_and_two_entry_points():
    header = (SOURCE / "include/h5san.h").read_text()
    public = set(re.findall(r"\b(h5san_\w+)\(", header))
    entry_points = {"H5PLget_plugin_type", "H5PLget_plugin_info"}
    module = (SOURCE / "src/python/h5san").glob("*.py")
    for_module = set(re.findall(r"h5san_binding_\w+", "".join(f.read_text() for f in module)))
    assert dynamic_symbols(LIBRARY, defined=True) == public | entry_points | for_module


def test_plugin_and_library_are_one_file():
    assert LIBRARY.samefile(PLUGINS / "../../libh5san.so")


def test_preload_needs_only_the_c_library_and_replaces_few_of_its_functions():
    preload = PREFIX / "lib/h5san/preload/libh5san_preload.so"
    needed = re.findall(r"\(NEEDED\).*\[(.+?)\.so", readelf("--dynamic", preload))
    assert set(needed) - {"libdl"} == {"libc"}
    exported = {"getenv", "execve", "execv", "posix_spawn", "__asan_default_options"}
    assert dynamic_symbols(preload, defined=True) == exported
