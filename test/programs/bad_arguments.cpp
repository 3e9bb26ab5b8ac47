// A failure that the C++ classes throw, and an exception that passes through a wrapper.
#include <H5Cpp.h>
#include <cstdio>

static herr_t leave(void *, hid_t, unsigned, const hsize_t *, void *)
{
    throw 7;
}

int main()
{
    H5::CompType pair(sizeof(int));
    H5::DataSpace scalar;
    int value = 0;

    try {
        pair.insertMember("x", 0, H5::PredType::NATIVE_DOUBLE); /* member */
    } catch (const H5::Exception &) {
        std::puts("refused");
    }
    try {
        H5Diterate(&value, H5T_NATIVE_INT, scalar.getId(), leave, nullptr);
    } catch (int thrown) {
        std::printf("caught %d\n", thrown);
    }
}
