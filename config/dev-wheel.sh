# shellcheck shell=bash
# config/dev wheel: the manylinux wheel for this processor. test/project/test_wheel.py tries it.

# Sets WHEEL.
command_wheel() {
    local out=${1:-$WORK/wheel} tools=$WORK/envs/wheel build=$WORK/build/wheel
    local machine packages glibc compiler
    [[ $# -le 1 && $out != -* ]] || usage_error "wheel takes only a folder, not '$*'"
    machine=$(uname -m)
    mapfile -t packages < <(packages_of wheel | sed "s/_linux-64/_linux-${machine#x86_}/")
    environment_is_current wheel "${packages[@]}" || rm -rf "$build"
    make_environment wheel "${packages[@]}" ||
        fail "the wheel's compiler comes from conda-forge: install micromamba, mamba or conda"
    compiler=("$tools"/bin/*-conda-linux-gnu-gcc)
    glibc=$(packages_of wheel | sed -n 's/^sysroot_.*=//p')
    need_tools cc git
    need_uthash "$tools"

    say "Building the wheel for glibc $glibc"
    # The objects are kept for the next time, but no file that may have left the sources.
    rm -rf "$build/dist" "$build/lib/h5san/python"
    # conda-forge's specs file has every binary search the compiler's folder. -B offers gcc's own.
    mkdir -p "$build/gcc" && "${compiler[0]}" -dumpspecs >"$build/gcc/specs"
    # No path on this machine may stand in for libdw, and no flag of the user's may tie the code to it.
    quietly env -u CFLAGS -u CPPFLAGS -u LD_RUN_PATH "LDFLAGS=-B'$build/gcc'" \
        "PATH=$tools/bin:$PATH" "HDF5_ROOT=$tools" \
        "CC=${compiler[0]}" "CMAKE_BUILD_PARALLEL_LEVEL=$JOBS" \
        python -m pip wheel "$SOURCE" --no-index --no-deps --no-build-isolation \
        --wheel-dir "$build/dist" -C "build-dir=$build" \
        -C cmake.define.H5SAN_LIBDW:STRING=libdw.so.1
    quietly env "PATH=$tools/bin:$PATH" auditwheel repair "$build"/dist/*.whl --only-plat \
        --plat "manylinux_${glibc/./_}_$machine" --wheel-dir "$build/dist/repaired"
    quietly install -D -m 644 -t "$out" "$build"/dist/repaired/*.whl
    WHEEL=$out/$(basename "$build"/dist/repaired/*.whl)
    say "Built $WHEEL"
}
