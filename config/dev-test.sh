# shellcheck shell=bash
# config/dev test: the unit tests and the integration tests, once for each environment.

# hdf5_for ENVIRONMENT: sets FOUND.
hdf5_for() {
    local features
    read -ra features <<<"$(row "$ENVIRONMENTS" "$1")"
    find_hdf5 "$1" "${features[@]}" cmocka
}

need_test_tools() {
    need_tools git patchelf pkg-config groff valgrind
    # The tests of other allocators and compilers skip without these.
    if can_use_apt && { ! have clang || [[ $(cc -print-file-name=libjemalloc.so.2) != /* ]]; }; then
        (apt_install clang libjemalloc2) || true
    fi
    # For test_cluster.py, which starts its own daemons. Slurm loads PMIx by the name that -dev has.
    if can_use_apt && ! { have ip && have munged && have slurmctld && have slurmd && have srun &&
        dpkg -s libpmix-dev &>/dev/null; }; then
        (apt_install iproute2 munge slurmctld slurmd slurm-client libpmix-dev) || true
    fi
    # conda-forge has neither. Ubuntu has no firefox-esr, and the one test that needs it then skips.
    local browser
    for browser in chromium firefox-esr; do
        if ! have "$browser" && can_use_apt; then
            (apt_install "$browser") || true
        fi
        have "$browser" || say "Note: some tests of the HTML report need $browser on PATH"
    done
}

# The newest CPython and a free-threaded one, for test_python_interpreters.py.
need_interpreters() {
    local build
    for build in cp315 cp314t; do
        make_environment "python-$build" "python=3.${build:3:2}.*=*_$build" || return 0
        export H5SAN_TEST_PYTHONS+=:$WORK/envs/python-$build/bin/python
    done
}

# For test_wheel.py, which runs in the serial environment.
need_wheel() {
    package_manager >/dev/null || { untested+=(wheel) && return; }
    # shellcheck source=config/dev-wheel.sh
    source "$SOURCE/config/dev-wheel.sh"
    command_wheel "$WORK/wheel"
    export H5SAN_TEST_WHEEL=$WHEEL H5SAN_TEST_WHEEL_TOOLS=$WORK/envs/wheel
}

# test_one NAME HDF5_PREFIX PYTHON_PREFIX PYTEST_ARGUMENT...: adds NAME to `failed` if it fails, and
# to `idle` if the arguments select none of its tests.
test_one() {
    local name=$1 prefix=$2 python=$3 install=$WORK/build/$1-install workers=() status=0
    build_for_testing "$name" "$prefix"
    install_h5san "$name" "$install"

    say "Unit tests: $name"
    (cd "$WORK/build/$name" && ctest --output-on-failure --no-tests=error --parallel "$JOBS") ||
        failed+=("$name (unit tests)")

    say "Integration tests: $name"
    # Most tests start several processes of their own, so more than a few workers gain little.
    if has_feature "$python" py:xdist; then
        workers=(-n "$((JOBS < 4 ? JOBS : 4))")
    fi
    (cd "$SOURCE" && H5SAN_PREFIX=$install HDF5_ROOT=$prefix "$python/bin/python" -m pytest \
        -q -o testpaths=test -o "cache_dir=$WORK/cache/pytest-$name" "${workers[@]}" \
        -p config.dev_select "--environment=$name" "${@:4}") || status=$?
    case $status in
    0) ;;
    2) fail "pytest was interrupted" ;;
    5) idle+=("$name") ;;
    *) failed+=("$name (integration tests)") ;;
    esac
}

command_test() {
    local names name main failed=() idle=() tested=() untested=()
    names=$(first_column "$ENVIRONMENTS")
    if [[ -n ${H5SAN_DEV_ONLY:-} ]]; then
        [[ -n $(row "$ENVIRONMENTS" "$H5SAN_DEV_ONLY") ]] ||
            usage_error "H5SAN_DEV_ONLY is '$H5SAN_DEV_ONLY'; the environments are: $names"
        names=$H5SAN_DEV_ONLY
    fi
    need_tools cc c++ gfortran make cmake

    if hdf5_for "$MAIN_ENVIRONMENT"; then
        main=$FOUND
        need_interpreters
        need_test_tools
        for name in $names; do
            FOUND=$main
            if [[ $name == "$MAIN_ENVIRONMENT" ]] || hdf5_for "$name"; then
                [[ $name != serial-* ]] || need_wheel
                test_one "$name" "$FOUND" "$main" "$@"
                tested+=("$name")
            else
                untested+=("$name")
            fi
        done
    elif users_hdf5 py:pytest cmocka; then
        say "No package manager, so using $FOUND after all; tests skip what it cannot do"
        need_test_tools
        test_one own "$FOUND" "$FOUND" "$@"
        tested+=("$FOUND") untested+=("$names")
    else
        fail_without_hdf5 "a shared HDF5 1.14 or later, cmocka, and a bin/python that has pytest"
    fi

    ((${#failed[@]} == 0)) || fail "tests failed in:" "${failed[@]}"
    ((${#idle[@]} == 0 || ${#idle[@]} < ${#tested[@]})) || fail "no test was selected"
    if ((${#untested[@]})); then
        local gap="not tested, for want of micromamba, mamba or conda: ${untested[*]}"
        [[ -z ${CI:-} && ${#tested[@]} -gt 0 ]] || fail "$gap"
        say "Note: $gap"
    fi
    say "Tests passed in: ${tested[*]}"
}
