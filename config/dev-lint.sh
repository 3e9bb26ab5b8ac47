# shellcheck shell=bash
# config/dev lint: every check runs, so that one pass shows all that is wrong.

# sources PATTERN...: the project's files with such a name, one a line.
sources() {
    local pattern
    for pattern in "$@"; do
        find src include test config -name "$pattern" -type f
    done | sort
}

# for_each COMMAND...: runs it for each file on stdin, several at once.
for_each() {
    xargs -r -d '\n' -n 1 -P "$JOBS" "$@"
}

cmake_sources() {
    sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' "$build/compile_commands.json" |
        xargs -d '\n' realpath --relative-to="$SOURCE"
}

# These two filter the files on stdin.
built_by_cmake() {
    grep -Fxf <(cmake_sources) || true
}

not_built_by_cmake() {
    grep -vFxf <(cmake_sources) || true
}

check_c_format() {
    sources '*.c' '*.h' '*.cpp' | xargs -d '\n' clang-format --dry-run --Werror
}

# The build has already held CMake's own files to -Werror.
check_c_warnings() {
    local flags=(-Wall -Wextra -Werror "${includes[@]}" -c -o /dev/null) status=0
    sources '*.c' | not_built_by_cmake | for_each cc -std=c11 "${flags[@]}" || status=1
    sources '*.cpp' | not_built_by_cmake | for_each c++ -std=c++17 "${flags[@]}" || status=1
    return $status
}

check_c_tidy() {
    # Without carets the compiler also keeps quiet about how many warnings it hid in system headers.
    local tidy=(clang-tidy --quiet --extra-arg=-fno-caret-diagnostics) status=0
    # The build's flags may be ones that only gcc knows.
    sources '*.c' | built_by_cmake |
        for_each "${tidy[@]}" --extra-arg=-Wno-unknown-warning-option \
            --extra-arg=-Wno-ignored-optimization-argument -p "$build" || status=1
    sources '*.c' | not_built_by_cmake | xargs -r -d '\n' -P "$JOBS" -I '{}' \
        "${tidy[@]}" '{}' -- -std=c11 "${includes[@]}" || status=1
    return $status
}

check_python_format() {
    "$prefix/bin/python" -m ruff format --no-cache --check src test config
}

check_python_lint() {
    "$prefix/bin/python" -m ruff check --no-cache src test config
}

check_python_types() {
    local files
    mapfile -t files < <(find src -name '*.py' -type f)
    "$prefix/bin/python" -m mypy --strict "--cache-dir=$WORK/cache/mypy" "${files[@]}"
}

check_shell() {
    # The parts share variables, which only shows when they are read as one script.
    shellcheck .ci/run && cat config/dev config/dev-*.sh | shellcheck --exclude=SC1091 -
}

format_sources() {
    sources '*.c' '*.h' '*.cpp' | xargs -d '\n' clang-format -i
    "$prefix/bin/python" -m ruff check --no-cache --quiet --fix-only src test config
    "$prefix/bin/python" -m ruff format --no-cache --quiet src test config
}

command_lint() {
    local prefix build=$WORK/build/$MAIN_ENVIRONMENT includes check failed=()
    [[ $* == "" || $* == --fix ]] || usage_error "lint takes only --fix, not '$*'"
    need_tools cc c++ make cmake clang-format clang-tidy shellcheck
    find_hdf5 "$MAIN_ENVIRONMENT" mpi py:ruff py:mypy cmocka ||
        fail_without_hdf5 "a parallel HDF5 1.14 or later, cmocka, and a Python with ruff and mypy"
    prefix=$FOUND
    includes=(-Iinclude -Isrc -isystem "$prefix/include")
    cd "$SOURCE" || exit

    [[ $* != --fix ]] || format_sources
    build_for_testing "$MAIN_ENVIRONMENT" "$prefix"
    for check in c_format c_warnings c_tidy python_format python_lint python_types shell; do
        say "Checking: ${check/_/ }"
        "check_$check" || failed+=("${check/_/ }")
    done
    ((${#failed[@]} == 0)) || fail "these checks failed (--fix mends the formats):" "${failed[@]}"
    say "Lint passed"
}
