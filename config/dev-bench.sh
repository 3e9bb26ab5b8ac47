# shellcheck shell=bash
# config/dev bench: the benchmarks in test/bench, against an optimised build.

command_bench() {
    local names=(overhead sweep conversions growth ranks advice accounting) name
    if [[ -n ${1:-} ]]; then
        grep -qFxe "$1" < <(printf '%s\n' "${names[@]}") ||
            usage_error "unknown benchmark '$1'; the benchmarks are: ${names[*]}"
        names=("$1")
    fi
    need_tools cc make cmake valgrind strace
    find_hdf5 "$MAIN_ENVIRONMENT" mpi py:h5py ||
        fail_without_hdf5 "a parallel HDF5 and a bin/python that has h5py"
    build_h5san release "$FOUND" -DBUILD_TESTING=OFF
    install_h5san release "$WORK/install"
    for name in "${names[@]}"; do
        say "Benchmark: $name"
        H5SAN_PREFIX=$WORK/install HDF5_ROOT=$FOUND \
            "$FOUND/bin/python" "$SOURCE/test/bench/$name.py" "${@:2}"
    done
}
