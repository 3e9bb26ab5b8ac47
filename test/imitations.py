"""Other HDF5 builds and h5san installs, imitated with edited copies of those under test."""

import re
import shutil
import subprocess
from pathlib import Path

from lab import HDF5, PREFIX, PYTHON, SOURCE, TESTS

HOSTS = TESTS / "programs/hosts"
LIBRARY = (HDF5 / "lib/libhdf5.so").resolve()
SONAMES = re.compile(rb"(libhdf5(?:_hl)?)\.so\.(\d+)\0")


def rename(data, name):
    """Spoils a symbol's name without moving anything in the file."""
    assert name + b"\0" in data
    return data.replace(name + b"\0", name[:-1] + b"X\0")


def search_path(folder):
    return {"LD_LIBRARY_PATH": f"{folder}:{HDF5}/lib"}


def privatise(source, target, mark="-"):
    """Turns libhdf5.so.310 into libhdf5-310.so in a file, as a wheel's builder would. Another
    `mark`, a letter, replaces the first digit, and so gives another copy."""

    def private(match):
        number = match[2] if mark == "-" else mark.encode() + match[2][1:]
        return b"%s-%s.so\0" % (match[1], number)

    target.write_bytes(SONAMES.sub(private, source.read_bytes()))


def private_copy(folder, mark="-", root=HDF5):
    """Puts the HDF5 of `root` into `folder` under a private name, and returns that file."""
    for source in (root / "lib").glob("libhdf5*.so.*"):
        if match := SONAMES.fullmatch(source.name.encode() + b"\0"):
            number = match[2].decode() if mark == "-" else mark + match[2].decode()[1:]
            privatise(source, folder / f"{match[1].decode()}-{number}.so", mark)
    return folder / f"libhdf5-{number}.so"


def copy_package(name, folder):
    where = f"import importlib.util as u; print(u.find_spec({name!r}).origin)"
    package = Path(subprocess.check_output([PYTHON, "-c", where], text=True).strip()).parent
    return shutil.copytree(package, folder / name, ignore=shutil.ignore_patterns("tests", "*.pyc"))


def h5py_wheel(folder):
    """Puts an h5py with its own HDF5 into `folder`, and returns that HDF5."""
    for extension in copy_package("h5py", folder).glob("*.so"):
        privatise(extension, extension)
    return private_copy(folder)


def netcdf4_wheel(folder):
    """Puts a netCDF4 with its own netCDF and HDF5 into `folder`, and returns that HDF5."""
    netcdf = min((HDF5 / "lib").glob("libnetcdf.so.*"))
    # Under its own name, Python's run path would find the original first.
    name = netcdf.name.replace(".so.", "-") + ".so"
    privatise(netcdf, folder / name, "n")
    for path in [folder / name, *copy_package("netCDF4", folder).glob("*.so")]:
        path.write_bytes(path.read_bytes().replace(netcdf.name.encode(), name.encode()))
    return private_copy(folder, "n")


def wheels(folder):
    """Puts both into `folder`, and returns the variables with which a script there gets them.

    This needs nothing of h5san, so it serves for any install of it, and for any Python that has
    the packages of the one under test.
    """
    h5py_wheel(folder)
    netcdf4_wheel(folder)
    return search_path(folder)


def claim_release(target, major, minor, *flags):
    command = ["cc", "-shared", "-fPIC", f"-DMAJOR={major}", f"-DMINOR={minor}", "-o", target]
    subprocess.run([*command, HOSTS / "release.c", "-Wl,--no-as-needed", *flags], check=True)


def other_release(folder, major, minor):
    """The variables under which programs get an HDF5 that claims this release."""
    data = LIBRARY.read_bytes()
    copy = folder / SONAMES.search(data)[0][:-1].decode()
    copy.write_bytes(rename(data, b"H5get_libversion"))
    claim_release(folder / "release.so", major, minor, copy, f"-Wl,-rpath-link,{HDF5}/lib")
    return search_path(folder) | {"LD_PRELOAD": folder / "release.so"}


def hiding(folder, symbol):
    """The variables under which programs get an HDF5 that does not export `symbol`."""
    data = LIBRARY.read_bytes()
    copy = folder / SONAMES.search(data)[0][:-1].decode()
    shutil.copy(LIBRARY, copy)
    table = subprocess.check_output(["readelf", "--wide", "--dyn-syms", "-S", copy], text=True)
    start = int(re.search(r"\.dynsym +DYNSYM +\w+ (\w+)", table)[1], 16)
    index = int(re.search(rf"^ *(\d+):.* {symbol}$", table, re.M)[1])
    with open(copy, "r+b") as file:
        # The symbol becomes local, so that HDF5's own calls still reach it.
        file.seek(start + 24 * index + 4)
        file.write(b"\x02\x02")
    return search_path(folder)


def other_variables(folder):
    """A library with HDF5's global names and other values, like Debian's second HDF5."""
    names = re.findall(r"^VARIABLE\((\w+)\)", (SOURCE / "src/hdf5/binding.def").read_text(), re.M)
    text = "".join(f"long H5{name} = -1;\n" for name in [*names, "VL_NATIVE_g"])
    (folder / "other.c").write_text(text + "int H5get_libversion(void) { return -1; }\n")
    subprocess.run(["cc", "-shared", "-fPIC", "other.c", "-o", "other.so"], cwd=folder, check=True)
    return folder / "other.so"


def copy_install(destination):
    """Copies what a C program needs of the install under test, and returns the command."""
    preload = "lib/h5san/preload/libh5san_preload.so"
    for part in ("bin/h5san", "lib/h5san/plugin/libh5san.so", "lib/libh5san.so.0", preload):
        (destination / part).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(PREFIX / part, destination / part, follow_symlinks="plugin" not in part)
    return destination / "bin/h5san"


def install_that_knows_no_mpi(folder):
    """A copy of h5san to which every MPI is unknown. Returns its command."""
    command = copy_install(folder)
    for part in (command, folder / "lib/libh5san.so.0"):
        part.write_bytes(rename(rename(part.read_bytes(), b"ompi_mpi_comm_world"), b"MPIR_Dup_fn"))
    return command
