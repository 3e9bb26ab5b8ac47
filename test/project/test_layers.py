"""Which part of src/ may depend on which, and what the binaries need and export."""

import graphlib
import re
import subprocess

import pytest
from lab import H5SAN, PLUGINS, PREFIX, SOURCE

SRC = SOURCE / "src"
FILES = {
    path.relative_to(SRC).as_posix(): re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)
    for path in sorted(SRC.rglob("*"))
    if path.suffix in (".c", ".h", ".def")
}
# Each layer may include these, and whatever they may.
ARROWS = {
    "base": [],
    "model": ["base"],
    "symbol": ["model"],
    "record": ["symbol"],
    "process": ["record"],
    "hdf5": ["process"],
    "runtime": ["hdf5"],
    "checks": ["runtime", "check formats"],
    "hooks": ["checks"],
    "preload": ["base"],
    "check formats": ["model"],  # what a family's two halves agree on
    "report": ["record"],
    "report checks": ["report", "check formats"],
    "render": ["report checks"],
    "cli": ["render"],
}
# A core declares its hooks, and checks/ defines them. Nothing else may point upwards.
INVERSIONS = {("runtime/check", "checks/dispatch"), ("report/check", "checks/report_dispatch")}
PRIVATE_FOLDER = "hdf5/private/"
PRIVATE_PROPERTIES = ["vol_connector_info", "mpi_params_comm", "io_xfer_mode", "data_transform"]
# Named like private ones, but declared in H5VLnative.h and H5Spublic.h.
PUBLIC_AFTER_ALL = {"H5VL_native_register", "H5S_sel_type"}
LIBRARY = PLUGINS / "libh5san.so"
C_LIBRARY = re.compile(r"(lib(c|m|dl|rt|pthread|gcc_s|asan|ubsan|tsan)|ld[\w-]*)\.so")


def reachable(folder):
    return {folder}.union(*map(reachable, ARROWS[folder]))


def layer(name):
    if re.match(r"checks/(\w+/report/|report_)", name):
        return "report checks"
    if re.fullmatch(r"checks/\w+/\w+_format\.h", name):
        return "check formats"
    return "preload" if name.startswith("hooks/preload/") else name.split("/")[0]


def family(name):
    match = re.match(r"checks/(\w+)/", name)
    return match and match[1]


def module(name):
    return name.rpartition(".")[0]


def includes():
    for name, text in FILES.items():
        for header in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', text, re.M):
            yield name, header


def own_includes():
    return [(name, header) for name, header in includes() if header in FILES]


def functions(name):
    """Those that are declared or defined at the left margin, and are not static."""
    return set(re.findall(r"^(?!static|typedef)\w[^(;{=#]*[ *](\w+)\(", FILES[name], re.M))


def dependencies():
    """A module needs what it includes, and whichever other module defines what it declares. A
    header without a source file is one module with the headerless files that implement it."""
    edges = {(module(name), module(header)) for name, header in own_includes()}
    declared = {f: module(name) for name in FILES if name.endswith(".h") for f in functions(name)}
    part_of = {}
    for name in filter(lambda name: name.endswith(".c"), FILES):
        for owner in {declared[f] for f in functions(name) if f in declared}:
            if (owner, module(name)) in INVERSIONS:
                continue
            if f"{owner}.c" in FILES or f"{module(name)}.h" in FILES:
                edges.add((owner, module(name)))
            else:
                part_of[module(name)] = owner
    edges = {(part_of.get(user, user), part_of.get(used, used)) for user, used in edges}
    return {(user, used) for user, used in edges if user != used}


def readelf(flag, binary):
    return subprocess.check_output(["readelf", "--wide", flag, binary], text=True)


def dynamic_symbols(binary, defined):
    rows = [line.split() for line in readelf("--dyn-syms", binary).splitlines()]
    rows = [row for row in rows if len(row) >= 8 and row[4] in ("GLOBAL", "WEAK")]
    return {row[7].split("@")[0] for row in rows if (row[6] != "UND") == defined}


def test_every_file_has_a_place_in_an_order_without_circles():
    assert set(graphlib.TopologicalSorter(ARROWS).static_order()) == set(map(layer, FILES))


def test_a_layer_includes_only_what_lies_below_it():
    found = own_includes()
    assert ("report/report.c", "report/report.h") in found
    assert [pair for pair in found if layer(pair[1]) not in reachable(layer(pair[0]))] == []
    assert [pair for pair in includes() if pair[1].startswith(".")] == []


def test_families_do_not_include_each_other():
    pairs = [pair for pair in own_includes() if all(map(family, pair))]
    assert pairs
    assert [(name, header) for name, header in pairs if family(name) != family(header)] == []


def test_no_module_is_in_a_circle():
    edges = dependencies()
    assert ("cli/main", "cli/run") in edges
    # Modules that need nothing, or that nothing needs, are in no circle.
    while True:
        inner = {user for user, _ in edges} & {used for _, used in edges}
        rest = {edge for edge in edges if inner.issuperset(edge)}
        if rest == edges:
            break
        edges = rest
    assert sorted(edges) == []


def test_every_checker_is_in_its_familys_table():
    defined = {
        (name.rpartition("/")[0], checker)
        for name, text in FILES.items()
        for checker in re.findall(r"^const struct (?:report_)?checker (\w+)_checker =", text, re.M)
    }
    listed = {
        (name.rpartition("/")[0], checker)
        for name, text in FILES.items()
        for checker in re.findall(r"^CHECKER\((\w+)\)", text, re.M)
    }
    assert ("checks/failures/report", "crashed_in_call") in defined
    assert defined == listed


def test_the_commands_half_includes_neither_hdf5_nor_mpi():
    foreign = re.compile(r"H5|hdf5|mpi\.h|h5san\.h")
    half = [pair for pair in includes() if layer(pair[0]) in reachable("cli")]
    assert half
    assert [(name, header) for name, header in half if foreign.match(header)] == []


def test_private_names_of_hdf5_are_in_one_folder():
    """HDF5's own functions have an underscore after the package: H5P_peek, but H5Pget."""
    package = r"(?:A|AC|CX|D|E|F|FD|G|I|L|O|P|PL|RS|S|T|VL|Z)"
    private = re.compile(
        rf"\b(?:H5)?{package}__?[a-z]\w*\b(?<!_t)|" + "|".join(f'"{p}"' for p in PRIVATE_PROPERTIES)
    )
    assert any(
        name.endswith("P_peek") for name in private.findall(FILES[f"{PRIVATE_FOLDER}internals.h"])
    )
    found = {
        name: set(private.findall(text)) - PUBLIC_AFTER_ALL
        for name, text in FILES.items()
        if not name.startswith(PRIVATE_FOLDER)
    }
    assert {name: names for name, names in found.items() if names} == {}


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
    callers = [*(SRC / "python/h5san").glob("*.py"), *(SRC / "cli").glob("*.c")]
    private = set(re.findall(r"h5san_binding_\w+", "".join(f.read_text() for f in callers)))
    assert dynamic_symbols(LIBRARY, defined=True) == public | entry_points | private


def test_plugin_and_library_are_one_file():
    assert LIBRARY.samefile(PLUGINS / "../../libh5san.so")


def test_preload_needs_only_the_c_library_and_replaces_few_of_its_functions():
    preload = PREFIX / "lib/h5san/preload/libh5san_preload.so"
    needed = re.findall(r"\(NEEDED\).*\[(.+?)\.so", readelf("--dynamic", preload))
    assert set(needed) - {"libdl"} == {"libc"}
    exported = {"getenv", "execve", "execv", "posix_spawn", "__asan_default_options"}
    exported |= {"malloc", "calloc", "realloc", "free", "memalign", "aligned_alloc", "valloc"}
    exported |= {"pvalloc", "posix_memalign", "malloc_usable_size", "sbrk", "h5san_heap_map_3"}
    assert dynamic_symbols(preload, defined=True) == exported
