# shellcheck shell=bash
# config/dev arm: cross-compile for AArch64, and run what depends on the processor under qemu-user.

# Signed return addresses and landing pads, as distributions build. The emulator has both features.
ARM_FLAGS=-mbranch-protection=standard
ARM_TESTS='test/hooks/test_interception.py test/process/test_stacks.py test/checks/test_cases.py
test/checks/buffers/test_heap.py test/checks/buffers/test_variables.py
test/checks/failures/test_arguments.py'
# These need another compiler, allocator or tool than the emulated machine has.
ARM_LEFT_OUT='mstackrealign or clang or fortran or asan or sanitizer or valgrind or jemalloc'
ARM_CASES='selection-past-extent.c stack-array-too-small.c buffer-already-freed.c nan-written.c
id-used-after-close.c helper-called-from-two-lines.c ok-buffers-in-disguise.c ok-nan-with-traps.c'

# make_arm_root FOLDER: unpacks Debian's arm64 libraries there. apt keeps its lists in the folder too,
# so the machine gains no architecture.
make_arm_root() {
    local root=$1 package apt
    [[ ! -f $root/.made ]] || return 0
    say "Unpacking libdw and cmocka for arm64 into $root; later runs reuse them"
    rm -rf "$root"
    mkdir -p "$root"/apt/{lists,archives}/partial
    apt=(apt-get -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::Cache=$root/apt"
        -o "Dir::State::Lists=$root/apt/lists" -o Dir::State::status=/dev/null -o Debug::NoLocking=1)
    quietly "${apt[@]}" update
    quietly "${apt[@]}" install -y --download-only --no-install-recommends libdw-dev libcmocka-dev
    for package in "$root"/apt/archives/*.deb; do
        quietly dpkg-deb --extract "$package" "$root"
    done
    rm -rf "$root/apt"
    touch "$root/.made"
}

# arm_compilers FOLDER: the tests call cc and c++. Their programs get what the emulator lacks.
arm_compilers() {
    local pair flags="$ARM_FLAGS -Wl,--allow-shlib-undefined,--push-state,--no-as-needed"
    mkdir -p "$1"
    quietly aarch64-linux-gnu-gcc -shared -fPIC -o "$1/own_memory.so" \
        "$SOURCE/test/programs/emulator/own_memory.c"
    for pair in cc=gcc c++=g++; do
        printf '#!/bin/bash\nexec aarch64-linux-gnu-%s %s %q -Wl,--pop-state "$@"\n' \
            "${pair#*=}" "$flags" "$1/own_memory.so" >"$1/${pair%=*}"
        chmod +x "$1/${pair%=*}"
    done
}

command_arm() {
    local root=$WORK/envs/arm-root prefix=$WORK/envs/arm install=$WORK/build/arm-install
    local python packages tests case selection="not ($ARM_LEFT_OUT) and (not test_cases.py"
    have apt-get || fail "this command takes its compiler and libraries from Debian"
    need_tools cc make cmake
    if ! { have aarch64-linux-gnu-g++ && have qemu-aarch64; }; then
        can_use_apt || fail "first run: sudo apt-get install g++-aarch64-linux-gnu qemu-user"
        apt_install g++-aarch64-linux-gnu qemu-user
    fi
    mapfile -t packages < <(packages_of arm)
    { find_hdf5 "$MAIN_ENVIRONMENT" py:pytest py:xdist && python=$FOUND/bin/python &&
        CONDA_SUBDIR=linux-aarch64 make_environment arm "${packages[@]}"; } ||
        fail "found no micromamba, mamba or conda to fetch an HDF5 for AArch64"
    make_arm_root "$root"
    # The implementation's own algorithm for signatures is many times quicker to emulate.
    export QEMU_LD_PREFIX=$root QEMU_CPU=max,pauth-impdef=on

    build_h5san arm "$prefix" -DBUILD_TESTING=ON -DH5SAN_WERROR=ON -DCMAKE_SYSTEM_NAME=Linux \
        -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
        -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 "-DCMAKE_PREFIX_PATH=$prefix;$root/usr" \
        -DCMAKE_BUILD_TYPE=None "-DCMAKE_C_FLAGS=-O2 $ARM_FLAGS" \
        -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=OFF
    install_h5san arm "$install"

    say "Unit tests: AArch64"
    (cd "$WORK/build/arm" && ctest --output-on-failure --no-tests=error --parallel "$JOBS")

    say "Integration tests: AArch64"
    arm_compilers "$WORK/build/arm-compilers"
    read -rd '' -a tests <<<"$ARM_TESTS" || true
    for case in $ARM_CASES; do
        selection+=" or $case"
    done
    cd "$SOURCE" || exit
    PATH=$WORK/build/arm-compilers:$PATH H5SAN_EMULATOR=qemu-aarch64 H5SAN_PREFIX=$install \
        HDF5_ROOT=$prefix "$python" -m pytest -q -p no:cacheprovider -n "$((JOBS < 4 ? JOBS : 4))" \
        -k "$selection)" "${tests[@]}" "$@"
    say "Tests passed on AArch64, under qemu-user"
}
