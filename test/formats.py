"""What the tests of the report's formats share: a job with any names, and its exact output."""

import os

from lab import H5SAN

FORMATS = ["text", "json", "html", "sarif", "junit", "csv", "suppressions"]

# Takes pairs of a file and a dataset. Writes each dataset once well and once past its end.
WRITER = r"""
#include <hdf5.h>
int main(int argc, char **argv)
{
    hid_t parents = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(parents, 1);
    for (int i = 1; i + 1 < argc; i += 2) {
        int values[4] = {0};
        hid_t file = H5Fcreate(argv[i], H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
        hid_t all = H5Screate_simple(1, (hsize_t[]){4}, NULL), past = H5Scopy(all);
        hid_t x = H5Dcreate2(file, argv[i + 1], H5T_NATIVE_INT, all, parents, 0, 0);
        H5Sselect_hyperslab(past, H5S_SELECT_SET, (hsize_t[]){2}, NULL, (hsize_t[]){4}, NULL);
        H5Dwrite(x, H5T_NATIVE_INT, all, all, H5P_DEFAULT, values);
        H5Dwrite(x, H5T_NATIVE_INT, all, past, H5P_DEFAULT, values); // </script><b>"fault"
        H5Dclose(x), H5Sclose(all), H5Sclose(past), H5Fclose(file);
    }
    H5Pclose(parents);
}
"""
FAULT_LINE = 1 + WRITER[: WRITER.index('"fault"')].count("\n")

# Each name, and how people are shown it.
NAMES = {
    b"</script><img src=x onerror=alert(1)><!--": "</script><img src=x onerror=alert(1)><!--",
    b"a\"b',c&amp;": "a\"b',c&amp;",
    b"one\r\ntwo": r"one\x0d\x0atwo",
    b"\x1b[2J\x1b]0;title\x07\xc2\x9b": r"\x1b[2J\x1b]0;title\x07\xc2\x9b",
    b"bad\xff\xc3(": r"bad\xff\xc3(",
    b"left\xe2\x80\xaeright": r"left\xe2\x80\xaeright",
    b"=1+1": "=1+1",
    b"{{data}}[a](b)": "{{data}}[a](b)",
    "température".encode(): "température",
}


def write(lab, pairs, source="writer.c", prelude="", flags=()):
    path = lab.folder / source
    path.parent.mkdir(exist_ok=True)
    path.write_text(prelude + WRITER)
    return lab.run([lab.compile(path, *flags), *(os.fsdecode(n) for pair in pairs for n in pair)])


def write_awkward_names(lab):
    return write(lab, [(name.replace(b"/", b"_"), name) for name in NAMES])


def render(lab, form, *flags, cwd=None):
    """The exact output, which must be valid UTF-8."""
    with lab.start([H5SAN, "report", lab.records, "--format", form, *flags], cwd=cwd) as process:
        output = process.stdout.buffer.read()
    assert process.returncode == 0
    return output.decode()
