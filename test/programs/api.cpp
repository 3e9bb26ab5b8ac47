// Uses h5san.h from C++, with a lambda as the callback.
#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <h5san.h>

#include <array>
#include <iostream>
#include <string>
#include <vector>

int main()
{
    std::vector<std::string> checks;
    h5san_set_callback(
        [](const h5san_finding_t *finding, void *context) {
            static_cast<std::vector<std::string> *>(context)->emplace_back(finding->check);
        },
        &checks);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    const hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    h5san_set_fapl(fapl, nullptr);
    const hid_t file = H5Fcreate("out.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    const hsize_t length = 4, longer = 6;
    const hid_t space = H5Screate_simple(1, &length, nullptr);
    const hid_t larger = H5Screate_simple(1, &longer, nullptr);
    const hid_t x =
        H5Dcreate2(file, "x", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    const std::array<double, 6> values{};
    for (const hid_t passed : {space, larger})
        H5Dwrite(x, H5T_NATIVE_DOUBLE, passed, passed, H5P_DEFAULT, values.data());

    h5san_totals_t totals{};
    h5san_totals(x, &totals);
    std::cout << "bytes: " << totals.bytes_written << "\nfailed: " << totals.failed << "\nchecks:";
    for (const std::string &check : checks)
        std::cout << ' ' << check;
    std::cout << '\n';
    h5san_set_callback(nullptr, nullptr);
    for (const hid_t id : {x, larger, space, file, fapl})
        H5Idec_ref(id);
}
