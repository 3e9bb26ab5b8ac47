# shellcheck shell=bash
# What every command of config/dev shares: finding or installing tools and an HDF5, and building.
# A function that may install something answers in a variable, since `fail` cannot end the run from
# inside a command substitution.

# Command, Debian packages, conda-forge packages.
TOOLS='
cc            gcc,libc6-dev  c-compiler
c++           g++            cxx-compiler
gfortran      gfortran       fortran-compiler
make          make           make
cmake         cmake          cmake
clang-format  clang-format   clang-format=14
clang-tidy    clang-tidy     clang-tools=14,clang=14
shellcheck    shellcheck     shellcheck
valgrind      valgrind       valgrind
strace        strace         strace
git           git            git
patchelf      patchelf       patchelf
pkg-config    pkg-config     pkg-config
groff         groff-base     groff
'

say() {
    echo "==> $*" >&2
}

fail() {
    printf 'config/dev: %s\n' "$1" >&2
    (($# == 1)) || printf '  %s\n' "${@:2}" >&2
    exit 1
}

usage_error() {
    echo "config/dev: $1" >&2
    exit 2
}

have() {
    command -v "$1" >/dev/null
}

first_column() {
    awk 'NF { printf "%s%s", gap, $1; gap = " " }' <<<"$1"
}

# row TABLE KEY: the rest of the row that starts with KEY.
row() {
    awk -v key="$2" '$1 == key { $1 = ""; print substr($0, 2) }' <<<"$1"
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) && return
    echo "$output" >&2
    fail "this failed: $*"
}

can_use_apt() {
    ((EUID == 0)) && have apt-get
}

apt_install() {
    say "Installing $* with apt-get"
    quietly apt-get update
    # The last two keep systemd and init from starting a package's services.
    quietly env DEBIAN_FRONTEND=noninteractive SYSTEMD_OFFLINE=1 RUNLEVEL=1 \
        apt-get install -y --no-install-recommends "$@"
}

# In an interactive shell these are often functions, which leave their programs in the variables.
package_manager() {
    local candidate
    for candidate in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
        command -v "$candidate" && return
    done
    return 1
}

packages_of() {
    sed -n '/^dependencies:/,$ s/^  - //p' "$SOURCE/config/$1.yml"
}

# An environment holds its own path, so one that was moved is as stale as one whose list changed.
environment_stamp() {
    printf '%s\n' "$WORK/envs/$1" "${@:2}"
}

# environment_is_current NAME PACKAGE...
environment_is_current() {
    local stamp=$WORK/envs/$1/.made-from
    [[ -f $stamp && $(<"$stamp") == "$(environment_stamp "$@")" ]]
}

# make_environment NAME PACKAGE...: fails, without a word, only for want of a package manager.
make_environment() {
    local prefix=$WORK/envs/$1 manager
    environment_is_current "$@" && return
    manager=$(package_manager) || return 1
    say "Making $prefix from conda-forge with ${manager##*/}; later runs reuse it"
    quietly rm -rf "$prefix"
    quietly mkdir -p "$WORK/envs"
    # The packages are named one by one because `conda env create` adds the user's own channels.
    quietly "$manager" create --yes --prefix "$prefix" --override-channels -c conda-forge "${@:2}"
    environment_stamp "$@" >"$prefix/.made-from"
}

# need_tools COMMAND...: puts these rows of TOOLS on PATH.
need_tools() {
    local tool debian conda missing=() from_debian=() from_conda=()
    for tool in "$@"; do
        have "$tool" && continue
        read -r debian conda <<<"$(row "$TOOLS" "$tool")"
        missing+=("$tool")
        mapfile -t -O "${#from_debian[@]}" from_debian <<<"${debian//,/$'\n'}"
        mapfile -t -O "${#from_conda[@]}" from_conda <<<"${conda//,/$'\n'}"
    done
    ((${#missing[@]})) || return 0

    local name
    name=tools$(printf -- '-%s' "${missing[@]}")
    if can_use_apt; then
        apt_install "${from_debian[@]}"
    elif make_environment "$name" "${from_conda[@]}"; then
        PATH=$PATH:$WORK/envs/$name/bin
    else
        fail "cannot find ${missing[*]}" \
            "Install micromamba, mamba or conda, and this command does the rest." \
            "Or, on Debian and Ubuntu: sudo apt-get install ${from_debian[*]}"
    fi
}

# has_header PREFIX HEADER: in that prefix, or wherever the compiler looks by itself.
has_header() {
    cc -E "-I$1/include" -include "$2" -x c /dev/null &>/dev/null
}

# need_header PREFIX HEADER DEBIAN_PACKAGE: fails if it is missing and cannot be installed.
need_header() {
    has_header "$1" "$2" || { can_use_apt && apt_install "$3"; }
}

# need_uthash PREFIX
need_uthash() {
    [[ -f /usr/include/uthash.h ]] || need_header "$1" uthash.h uthash-dev ||
        say "No uthash.h (Debian: uthash-dev), so CMake downloads it"
}

# hdf5_version PREFIX: as in 1.14.6; nothing if there is no HDF5.
hdf5_version() {
    [[ -f $1/include/H5public.h ]] || return 0
    awk '$1 == "#define" && $2 ~ /^H5_VERS_(MAJOR|MINOR|RELEASE)$/ {
        printf "%s%s", dot, $3; dot = "." }' "$1/include/H5public.h"
}

# has_feature PREFIX FEATURE: if it fails, LACK says why.
has_feature() {
    local prefix=$1 feature=$2 version major minor
    version=$(hdf5_version "$prefix")
    IFS=. read -r major minor _ <<<"$version"
    case $feature in
    hdf5)
        LACK="it has no include/H5public.h"
        [[ -n $version ]] && LACK="its HDF5 is $version, older than 1.14" &&
            ((major > 1 || minor >= 14)) && LACK="it has no lib/libhdf5.so" &&
            [[ -e $prefix/lib/libhdf5.so ]]
        ;;
    hdf5=*)
        LACK="its HDF5 is $version, not ${feature#*=}.x"
        [[ $major == "${feature#*=}" ]]
        ;;
    mpi)
        LACK="its HDF5 is serial"
        grep -qs '^#define H5_HAVE_PARALLEL 1' "$prefix/include/H5pubconf.h" &&
            LACK="the compiler finds no mpi.h" && has_header "$prefix" mpi.h &&
            LACK="there is no mpirun" && PATH=$prefix/bin:$PATH have mpirun
        ;;
    serial)
        LACK="its HDF5 is parallel"
        ! grep -qs '^#define H5_HAVE_PARALLEL 1' "$prefix/include/H5pubconf.h"
        ;;
    libdw)
        LACK="there are no libdw headers (Debian: libdw-dev)"
        need_header "$prefix" elfutils/libdwfl.h libdw-dev
        ;;
    cmocka)
        LACK="there is no cmocka (Debian: libcmocka-dev)"
        [[ -f $prefix/include/cmocka.h || -f /usr/include/cmocka.h ]] ||
            { can_use_apt && apt_install libcmocka-dev; }
        ;;
    py:*)
        LACK="it has no bin/python that imports ${feature#*:}"
        "$prefix/bin/python" 2>/dev/null \
            -c "import importlib.util as u, sys; sys.exit(not u.find_spec('${feature#*:}'))"
        ;;
    *) fail "no such feature: $feature" ;;
    esac
}

users_prefixes() {
    local wrapper
    [[ -z ${HDF5_ROOT:-} ]] || realpath -m "$HDF5_ROOT"
    [[ -z $(hdf5_version "${CONDA_PREFIX:-/nonexistent}") ]] || realpath "$CONDA_PREFIX"
    for wrapper in $(type -P h5pcc h5cc); do
        realpath "${wrapper%/*}/.."
    done
}

# users_hdf5 FEATURE...: sets FOUND to the first of the user's prefixes that has them all.
users_hdf5() {
    local prefix feature
    while read -r prefix; do
        # libdw comes last, since looking for it may install it.
        for feature in hdf5 "$@" libdw; do
            has_feature "$prefix" "$feature" && continue
            say "Not using $prefix: $LACK"
            continue 2
        done
        FOUND=$prefix
        return
    done < <(users_prefixes | awk '!seen[$0]++')
    return 1
}

# find_hdf5 ENVIRONMENT FEATURE...: sets FOUND to the user's prefix if it has the features, else to
# that environment.
find_hdf5() {
    local packages
    users_hdf5 "${@:2}" && return
    mapfile -t packages < <(packages_of "$1")
    make_environment "$1" "${packages[@]}" && FOUND=$WORK/envs/$1
}

fail_without_hdf5() {
    fail "found no suitable HDF5, and no micromamba, mamba or conda to fetch one" \
        "Install one of those three, and this command does the rest." \
        "Or set HDF5_ROOT to a prefix with $1," \
        "and install elfutils' libdw headers (Debian: libdw-dev)."
}

# build_h5san NAME HDF5_PREFIX CMAKE_ARGUMENT...: in $WORK/build/NAME. Starts afresh when anything
# that CMake caches has changed.
build_h5san() {
    local build=$WORK/build/$1 prefix=$2 stamp
    need_uthash "$prefix"
    stamp=$(echo "$SOURCE" "${@:2}" && type -P cc cmake && hdf5_version "$prefix")
    [[ -f $build/.made-from && $(<"$build/.made-from") == "$stamp" ]] || rm -rf "$build"
    say "Building against HDF5 $(hdf5_version "$prefix") in $prefix"
    HDF5_ROOT=$prefix quietly cmake -S "$SOURCE" -B "$build" "-DCMAKE_PREFIX_PATH=$prefix" \
        -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:3}"
    echo "$stamp" >"$build/.made-from"
    quietly cmake --build "$build" --parallel "$JOBS"
}

# The build that test and lint share.
build_for_testing() {
    build_h5san "$1" "$2" -DBUILD_TESTING=ON -DH5SAN_WERROR=ON
}

# install_h5san NAME DESTINATION: an empty destination, so that no removed file lingers.
install_h5san() {
    rm -rf "$2"
    quietly cmake --install "$WORK/build/$1" --prefix "$2"
}
