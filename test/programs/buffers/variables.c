/* Passes variables of many kinds as buffers. A dataset's name says what is wrong; "ok" is right. */
#include <complex.h>
#include <hdf5.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline)) static

struct particle {
    double mass;
    int id;
};

static hid_t file;
static int table[6];
double *shared_values;

APART hid_t create(const char *name, hid_t type, hsize_t count)
{
    hid_t space = H5Screate_simple(1, &count, NULL);
    hid_t dataset = H5Dcreate2(file, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Sclose(space);
    return dataset;
}

APART void save(const char *name, hid_t type, hsize_t count, const void *data)
{
    hid_t dataset = create(name, type, count);
    H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data);
    H5Dclose(dataset);
}

static hid_t compound(size_t size, size_t mass, size_t id)
{
    hid_t type = H5Tcreate(H5T_COMPOUND, size);
    H5Tinsert(type, "mass", mass, H5T_NATIVE_DOUBLE);
    H5Tinsert(type, "id", id, H5T_NATIVE_INT);
    return type;
}

APART void sizes(void)
{
    float few[10] = {1};
    _Alignas(64) int aligned[16] = {1};
    save("stack", H5T_NATIVE_FLOAT, 11, few);
    save("interior", H5T_NATIVE_FLOAT, 8, few + 4);
    save("realigned", H5T_NATIVE_INT, 17, aligned);
    save("static", H5T_NATIVE_INT, 7, table);
    save("ok_tail", H5T_NATIVE_FLOAT, 6, few + 4);
}

APART void rows(int count)
{
    int grid[30][2] = {{1}};
    hid_t dataset = create("last_row", H5T_NATIVE_INT, 3);
    for (int i = 0; i < count; i++)
        H5Dwrite(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, grid[i]);
    H5Dclose(dataset);
}

APART void numbers(int count)
{
    double doubles[4] = {1}, varying[count];
    int integers[4] = {1};
    long longs[4] = {1};
    varying[0] = 1;
    save("float_for_double", H5T_NATIVE_FLOAT, 4, doubles);
    save("float_for_integer", H5T_NATIVE_FLOAT, 4, integers);
    save("width", H5T_NATIVE_INT, 4, longs);
    save("order", H5T_STD_I32BE, 4, integers);
    save("varying", H5T_NATIVE_LONG, 1, varying);
    save("ok_sign", H5T_NATIVE_UINT, 4, integers);
    save("ok_bytes", H5T_NATIVE_UCHAR, 32, doubles);
}

APART void pointers(void)
{
    double **matrix = calloc(4, sizeof *matrix);
    save("row_pointers", H5T_NATIVE_DOUBLE, 4, matrix);
    free(matrix);
    shared_values = calloc(4, sizeof *shared_values);
    save("global_pointer", H5T_NATIVE_FLOAT, 4, shared_values);
    free(shared_values);

    void **holder = malloc(sizeof *holder);
    float *stale = calloc(1, 4000);
    save("ok_before_free", H5T_NATIVE_FLOAT, 4, stale);
    free(stale);
    *holder = calloc(1, 4000);
    save("ok_address_reused", H5T_NATIVE_INT, 4, *holder);
    free(*holder);

    struct {
        float *scratch;
        void **slot;
    } state = {calloc(1, 4000), holder};
    save("ok_member_before_free", H5T_NATIVE_FLOAT, 4, state.scratch);
    free(state.scratch);
    *holder = calloc(1, 4000);
    save("ok_member_reused", H5T_NATIVE_INT, 4, *state.slot);
    free(*holder);
    free(holder);
}

APART void structures(void)
{
    struct particle particles[4] = {{1, 2}};
    double complex pairs[2] = {1};
    union {
        float real[4];
        int whole[4];
    } either = {{1}};
    hid_t packed = compound(12, 0, 8), swapped = compound(16, 8, 0), right = compound(16, 0, 8);
    save("compound_size", packed, 4, particles);
    save("compound_offsets", swapped, 4, particles);
    save("ok_compound", right, 4, particles);
    save("ok_member", H5T_NATIVE_INT, 1, &particles[1].id);
    save("ok_pairs", H5T_NATIVE_DOUBLE, 4, pairs);
    save("ok_union", H5T_NATIVE_INT, 4, &either);
    H5Tclose(packed), H5Tclose(swapped), H5Tclose(right);
}

APART void scopes(void)
{
    {
        int small[8] = {1};
        save("ok_first_scope", H5T_NATIVE_INT, 8, small);
    }
    {
        double large[64] = {1};
        save("ok_second_scope", H5T_NATIVE_DOUBLE, 64, large);
    }
    {
        save("ok_literal", H5T_NATIVE_FLOAT, 64, (float[64]){1});
    }
    short later[8] = {1};
    save("ok_later", H5T_NATIVE_SHORT, 8, later);
}

APART void strings(void)
{
    char text[32] = "a longer text";
    struct {
        char tag[4], rest[8];
    } fields = {{'a', 'b', 'c', 'd'}, "efg"};
    hid_t fixed = H5Tcopy(H5T_C_S1), variable = H5Tcopy(H5T_C_S1);
    H5Tset_size(fixed, 4);
    H5Tset_size(variable, H5T_VARIABLE);
    save("cut_variable", fixed, 1, text);
    save("cut_literal", fixed, 1, "a literal");
    char *allocated = calloc(1, sizeof text);
    memcpy(allocated, text, sizeof text);
    save("cut_block", fixed, 1, allocated);
    free(allocated);
    save("ok_exact", fixed, 1, "four");
    save("ok_field", fixed, 1, fields.tag);
    save("ok_several", fixed, 2, text);
    const char *words[1] = {NULL};
    save("ok_words", variable, 1, words);
    hid_t dataset = create("characters", variable, 1);
    H5Dread(dataset, variable, H5S_ALL, H5S_ALL, H5P_DEFAULT, text);
    H5Dclose(dataset), H5Tclose(fixed), H5Tclose(variable);
}

int main(int count, char **arguments)
{
    file = H5Fcreate("variables.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    sizes();
    rows(29 + count);
    numbers(count);
    pointers();
    structures();
    scopes();
    strings();
    if (arguments[1])
        abort();
    return H5Fclose(file) < 0;
}
