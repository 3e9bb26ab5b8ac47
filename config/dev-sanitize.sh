# shellcheck shell=bash
# config/dev sanitize: the tests of C programs, with h5san built under the compiler's sanitizers.

ADDRESS_TESTS='extents extent_property ledger api differential cases failures leaks losses
suppressions collective overlap sequences growth threads formats filters'

# sanitize NAME SANITIZERS PREFIX TEST...
sanitize() {
    local name=$1 install=$WORK/build/$1-install files=() test
    for test in "${@:4}"; do
        files+=("$(find "$SOURCE/test" -name "test_$test.py")")
    done
    build_h5san "$name" "$3" -DBUILD_TESTING=ON "-DH5SAN_SANITIZE=$2"
    install_h5san "$name" "$install"
    say "Under -fsanitize=$2"
    (cd "$WORK/build/$name" && ctest --output-on-failure --no-tests=error) || return
    # HDF5 and MPI keep memory until exit, and Python cannot load a library built this way.
    # MPI's memory hooks crash ThreadSanitizer when a thread ends.
    (cd "$SOURCE" && H5SAN_PREFIX=$install HDF5_ROOT=$3 H5SAN_SANITIZE=$2 \
        ASAN_OPTIONS=detect_leaks=0:handle_segv=0:allocator_may_return_null=1 \
        OMPI_MCA_memory=^patcher UCX_MEM_MMAP_HOOK_MODE=none \
        TSAN_OPTIONS=suppressions=$SOURCE/config/tsan.supp \
        "$3/bin/python" -m pytest -q -p no:cacheprovider -n "$((JOBS < 4 ? JOBS : 4))" \
        -m "not needs and not unsanitized" "${files[@]}")
}

command_sanitize() {
    local tests failed=()
    need_tools cc c++ gfortran make cmake
    find_hdf5 "$MAIN_ENVIRONMENT" mpi py:pytest py:xdist cmocka ||
        fail_without_hdf5 "a parallel HDF5, cmocka, and a bin/python with pytest and pytest-xdist"
    read -rd '' -a tests <<<"$ADDRESS_TESTS" || true
    sanitize address address,undefined "$FOUND" "${tests[@]}" || failed+=(address)
    sanitize thread thread "$FOUND" threads || failed+=(thread)
    ((${#failed[@]} == 0)) || fail "tests failed under these sanitizers:" "${failed[@]}"
    say "Clean under AddressSanitizer, UBSan and ThreadSanitizer"
}
