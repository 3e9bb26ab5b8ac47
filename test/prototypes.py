"""Reads the prototypes of HDF5's public functions, as rows of src/runtime/functions.def."""

import re
import subprocess

# Errors have their own rules, and the rest is for authors of connectors, drivers and tools.
LEFT_OUT = re.compile(
    r"H5(E(?!S)|VL|FD|TS|PL|M[a-z]|atclose|dont_atexit|is_library|check_version|\w+_memory$"
    r"|Iis_valid|Iget_type$|Itype_exists|open$)"
)
KINDS = {
    "hid_t": "id",
    "const char *": "text",
    "double": "real",
    "bool": "flag",
    "_Bool": "flag",
    "hbool_t": "flag",
    "H5O_token_t": "token",
    "unsigned": "unsigned",
    "unsigned int": "unsigned",
    "uint32_t": "unsigned",
    "const hsize_t *": "sizes",
}
WIDE = {
    "size_t",
    "hsize_t",
    "haddr_t",
    "uint64_t",
    "off_t",
    "unsigned long long",
    "HDoff_t",
    "ssize_t",
    "int64_t",
}


def kind_of(declared):
    if declared in KINDS:
        return KINDS[declared]
    if "*" in declared or re.search(
        r"(func\d?|operator\d?|iterate\d?|_cb|_op|free|allocate|conv|convert)_t$|^MPI_", declared
    ):
        return "pointer"
    return "size" if declared in WIDE else "int"


def parameter(text):
    declared, name, array = re.fullmatch(r"\s*(.*?)\s*(\w+)\s*(\[.*\])?\s*", text).groups()
    return name, kind_of(" ".join((declared + " *" * bool(array)).split()))


def result_of(declared):
    if declared == "hid_t":
        return "ID"
    if declared in ("ssize_t", "hssize_t"):
        return "COUNT"
    return "STATUS" if kind_of(declared) == "int" else "NONZERO"


def prototypes(prefix):
    """Maps each name to its result and its parameters' names and kinds."""
    command = [
        "cc",
        "-E",
        "-P",
        f"-I{prefix}/include",
        "-include",
        "hdf5.h",
        "-x",
        "c",
        "/dev/null",
    ]
    text = " ".join(subprocess.check_output(command, text=True).split())
    found = {}
    for declared, name, listed in re.findall(
        r"(?<=[;}]) ([\w ]+?[ *]+)(H5\w+)\(([^()]*)\)(?=;)", text
    ):
        if not LEFT_OUT.match(name) and not declared.startswith(("typedef", "void ")):
            parameters = [] if listed == "void" else list(map(parameter, listed.split(",")))
            found[name] = result_of(declared.strip()), parameters
    return found


def words_of(parameters):
    """How many integer registers or stack slots they take."""
    return sum({"real": 0, "token": 2}.get(kind, 1) for _, kind in parameters)


def row(name, result, parameters):
    form = "REALS" if any(kind == "real" for _, kind in parameters) else words_of(parameters)
    listed = " ".join(":".join(pair) for pair in parameters)
    return f'FUNCTION({name}, {form}, {result}, "{listed}")'
