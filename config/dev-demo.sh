# shellcheck shell=bash
# config/dev demo: runs the programs in config/demo without and with h5san.

BOLD='' PLAIN=''
if [[ -t 1 && -z ${NO_COLOR:-} ]]; then
    BOLD=$'\e[1m' PLAIN=$'\e[0m'
fi

heading() {
    printf '\n\n%s%s\n%s%s\n' "$BOLD" "$1" "${1//?/=}" "$PLAIN"
}

tell() {
    echo
    printf '%s\n' "$@"
}

# show STATUS COMMAND...: prints the command and runs it. The story is only true if it ends so.
show() {
    local status=0
    printf '\n%s$ %s%s\n' "$BOLD" "${*:2}" "$PLAIN"
    timeout --foreground --kill-after=10 120 "${@:2}" 2>&1 </dev/null || status=$?
    ((status == $1)) || fail "the demo expected exit status $1 from that command, and got $status"
}

# Lets Open MPI start more ranks than there are cores, also as root in a container.
allow_mpi_on_small_machine() {
    export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_rmaps_base_oversubscribe=1
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,sm OMPI_MCA_mpi_yield_when_idle=1
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
}

# prepare_demo HDF5_PREFIX: leaves the shell in a new folder with the programs built.
prepare_demo() {
    local program
    rm -rf "$WORK/demo"
    cp -R "$SOURCE/config/demo" "$WORK/demo"
    cd "$WORK/demo" || exit
    for program in overrun fallback; do
        quietly cc -g -std=c11 "$program.c" -o "$program" \
            "-I$1/include" "-L$1/lib" "-Wl,-rpath,$1/lib" -lhdf5 -lmpi
    done
    PATH=$WORK/install/bin:$1/bin:$PATH
    unset HDF5_VOL_CONNECTOR H5SAN_OPTIONS
    export PYTHONUNBUFFERED=1
    allow_mpi_on_small_machine
}

demo_overrun() {
    heading "1. A write that destroys the next dataset"
    tell "overrun.c writes 8 values to /temperature, which holds 4. HDF5 reports success," \
        "and the rest lands in /pressure:"
    show 0 ./overrun
    tell "The same binary under h5san. The write is refused before a byte moves:"
    show 1 h5san run --out overrun-records -- ./overrun
}

demo_fallback() {
    heading "2. A collective write that is not collective"
    tell "fallback.c asks for collective I/O on 3 ranks. One write falls back to independent" \
        "I/O, and HDF5 does not say so:"
    show 0 mpirun -n 3 ./fallback
    tell "h5san says which write, which rank and why:"
    show 0 h5san run --out fallback-records -- mpirun -n 3 ./fallback
}

demo_h5py() {
    heading "3. An h5py script that loses data"
    tell "append.py appends through h5py's low-level API and never grows the dataset." \
        "No exception is raised, and the last rows are gone:"
    show 0 python append.py
    tell "The same script under h5san. The exception carries the explanation:"
    show 1 h5san run --out append-records -- python append.py
}

command_demo() {
    (($# == 0)) || usage_error "demo takes no arguments"
    need_tools cc make cmake
    find_hdf5 "$MAIN_ENVIRONMENT" mpi py:h5py ||
        fail_without_hdf5 "a parallel HDF5 1.14 or later, its MPI, and a bin/python that has h5py"
    build_h5san release "$FOUND" -DBUILD_TESTING=OFF
    install_h5san release "$WORK/install"
    prepare_demo "$FOUND"

    demo_overrun
    demo_fallback
    demo_h5py

    heading "Your turn"
    tell "The programs and their records are in $WORK/demo. To check a program of your own:" \
        "" "    $WORK/install/bin/h5san run -- ./your-program"
}
