# shellcheck shell=bash
# config/dev build: an install to use, against whichever HDF5 is at hand.

command_build() {
    need_tools cc make cmake
    find_hdf5 "$MAIN_ENVIRONMENT" || fail_without_hdf5 "a shared HDF5 1.14 or later"
    build_h5san release "$FOUND" -DBUILD_TESTING=OFF "$@"
    install_h5san release "$WORK/install"
    say "Installed $WORK/install/bin/h5san"
}
