/* Draws datasets and selections from a seed and compares h5san's verdicts with an oracle that
 * lists every selected element. Prints one line a case: what was drawn, the verdict expected and
 * the verdict given. Usage: extent_property SEED DATASETS */
#include "scenario.h"
#include "verdict.h"

enum {
    MOST_RANK = 4,
    CASES_PER_DATASET = 16,
    /* No coordinate is drawn beyond 9, and no selection is larger than the box that allows. */
    MOST_ELEMENTS = 10 * 10 * 10 * 10,
};

struct shape {
    int rank;
    hsize_t size[MOST_RANK];
};

struct elements {
    size_t count;
    hssize_t at[MOST_ELEMENTS][MOST_RANK];
};

enum kind {
    ALL,
    NONE,
    POINTS,
    REGULAR,
    IRREGULAR
};

enum relation {
    SAME,
    LARGER,
    SMALLER,
    OTHER_SHAPE,
    OTHER_RANK
};

static const char *const layouts[] = {"compact", "contiguous", "chunked", "virtual"};
static const char *const kinds[] = {"all", "none", "points", "regular", "irregular"};
static const char *const relations[] = {"same", "larger", "smaller", "other_shape", "other_rank"};
static uint64_t state;

/* A linear congruential generator, so that a seed means the same with every C library. */
static hsize_t below(hsize_t limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return limit ? (state >> 33) % limit : 0;
}

static hsize_t volume(const struct shape *shape)
{
    hsize_t product = 1;
    for (int d = 0; d < shape->rank; d++)
        product *= shape->size[d];
    return product;
}

static struct shape draw_shape(int rank)
{
    struct shape shape = {.rank = rank};
    for (int d = 0; d < rank; d++)
        shape.size[d] = 1 + below(6);
    return shape;
}

static hid_t make_space(const struct shape *shape)
{
    return shape->rank ? H5Screate_simple(shape->rank, shape->size, NULL) : H5Screate(H5S_SCALAR);
}

static struct shape draw_passed_shape(const struct shape *dataset, int relation)
{
    if (relation == OTHER_SHAPE)
        return draw_shape(dataset->rank);
    if (relation == OTHER_RANK)
        return draw_shape((dataset->rank + 1 + (int)below(MOST_RANK)) % (MOST_RANK + 1));
    struct shape shape = *dataset;
    for (int d = 0; d < shape.rank; d++)
        if (relation == LARGER)
            shape.size[d] += below(3);
        else if (relation == SMALLER)
            shape.size[d] -= below(shape.size[d]);
    return shape;
}

static void add_box(struct elements *out, int rank, const hsize_t *start, const hsize_t *stride,
                    const hsize_t *count, const hsize_t *block)
{
    hsize_t total = 1;
    for (int d = 0; d < rank; d++)
        total *= count[d] * block[d];
    for (hsize_t index = 0; index < total; index++, out->count++) {
        REQUIRE(out->count < MOST_ELEMENTS);
        hsize_t rest = index;
        for (int d = 0; d < rank; d++) {
            hsize_t step = rest % (count[d] * block[d]);
            rest /= count[d] * block[d];
            out->at[out->count][d] =
                (hssize_t)(start[d] + step / block[d] * stride[d] + step % block[d]);
        }
    }
}

/* Most selections fit the passed shape, since HDF5 rejects the rest by itself. */
static hsize_t draw_reach(hsize_t size)
{
    return below(12) == 0 ? size + 1 + below(2) : size;
}

static void draw_hyperslab(hid_t space, const struct shape *shape, H5S_seloper_t operation,
                           struct elements *out)
{
    hsize_t start[MOST_RANK], stride[MOST_RANK], count[MOST_RANK], block[MOST_RANK];
    for (int d = 0; d < shape->rank; d++) {
        hsize_t reach = draw_reach(shape->size[d]);
        start[d] = below(reach);
        block[d] = 1 + below(reach - start[d] > 1 ? 2 : 1);
        stride[d] = block[d] + below(3);
        count[d] = 1 + below((reach - start[d] - block[d]) / stride[d] + 1);
    }
    REQUIRE(H5Sselect_hyperslab(space, operation, start, stride, count, block) >= 0);
    add_box(out, shape->rank, start, stride, count, block);
}

static void draw_points(hid_t space, const struct shape *shape, struct elements *out)
{
    hsize_t coordinates[4 * MOST_RANK], *next = coordinates;
    out->count = 1 + below(4);
    for (size_t i = 0; i < out->count; i++)
        for (int d = 0; d < shape->rank; d++)
            out->at[i][d] = (hssize_t)(*next++ = below(draw_reach(shape->size[d])));
    REQUIRE(H5Sselect_elements(space, H5S_SELECT_SET, out->count, coordinates) >= 0);
}

/* HDF5 can lose blocks when it joins overlapping strided hyperslabs, as in {1} | {1, 4}. Such a
 * selection contradicts itself, so no verdict on it is right. */
static int is_intact(hid_t space, int rank)
{
    hsize_t start[MOST_RANK], stride[MOST_RANK], count[MOST_RANK], block[MOST_RANK], total = 1;
    /* The question can change how a selection is stored, so it goes to a copy. */
    hid_t copy = H5Scopy(space);
    int regular = H5Sis_regular_hyperslab(copy) > 0 &&
                  H5Sget_regular_hyperslab(copy, start, stride, count, block) >= 0;
    CLOSE(copy);
    for (int d = 0; regular && d < rank; d++)
        total *= count[d] * block[d];
    return !regular || total == (hsize_t)H5Sget_select_npoints(space);
}

/* Returns whether the selection got an offset. */
static int draw_selection(hid_t space, const struct shape *shape, int kind, struct elements *out)
{
    const hsize_t *ones = SIZES(1, 1, 1, 1);
    out->count = 0;
    if (kind == ALL)
        add_box(out, shape->rank, SIZES(0, 0, 0, 0), ones, shape->size, ones);
    else if (kind == NONE)
        H5Sselect_none(space);
    else if (kind == POINTS)
        draw_points(space, shape, out);
    else
        for (int part = 0; part < (kind == REGULAR ? 1 : 3); part++)
            draw_hyperslab(space, shape, part ? H5S_SELECT_OR : H5S_SELECT_SET, out);
    if (kind < POINTS || below(4) != 0)
        return 0;

    hssize_t offset[MOST_RANK] = {0};
    int moved = (int)below((hsize_t)shape->rank);
    offset[moved] = below(2) ? 1 : -1;
    REQUIRE(H5Soffset_simple(space, offset) >= 0);
    for (size_t i = 0; i < out->count; i++)
        out->at[i][moved] += offset[moved];
    return 1;
}

static int any_outside(const struct elements *elements, const struct shape *passed,
                       const struct shape *dataset, H5D_layout_t layout)
{
    for (size_t i = 0; i < elements->count; i++) {
        hssize_t linear = 0;
        for (int d = 0; d < passed->rank; d++) {
            hssize_t at = elements->at[i][d];
            if (passed->rank == dataset->rank && (at < 0 || at >= (hssize_t)dataset->size[d]))
                return 1;
            linear = linear * (hssize_t)passed->size[d] + at;
        }
        if (layout <= H5D_CONTIGUOUS && (linear < 0 || linear >= (hssize_t)volume(dataset)))
            return 1;
    }
    return 0;
}

/* The verdict on a transfer that stays inside its dataset. HDF5 by itself crashes on a few, which
 * are "left_out", and fails some of a few others, where it is enough that they are "forwarded". */
static const char *verdict_inside(const struct elements *elements, const struct shape *passed,
                                  const struct shape *dataset, H5D_layout_t layout, int kind,
                                  int has_offset)
{
    int all_of_a_part = kind == ALL && volume(passed) != volume(dataset);
    if ((layout == H5D_CHUNKED && all_of_a_part) || (layout == H5D_VIRTUAL && kind == POINTS))
        return "left_out";
    if (layout == H5D_VIRTUAL && (all_of_a_part || has_offset))
        return "forwarded";
    return any_outside(elements, passed, passed, layout) ? "forwarded" : "done";
}

static int values[MOST_ELEMENTS];

/* Of the whole file, and of the part of the buffer that a transfer could reach. */
static uint64_t digest(hid_t file, size_t count)
{
    static uint64_t image[1 << 17];
    REQUIRE(H5Fflush(file, H5F_SCOPE_LOCAL) >= 0);
    ssize_t size = H5Fget_file_image(file, image, sizeof image);
    REQUIRE(size > 0);
    memset((char *)image + size, 0, sizeof *image);
    uint64_t hash = 0;
    for (size_t i = 0; i <= (size_t)size / sizeof *image; i++)
        hash = hash * 1000003 + image[i];
    for (size_t i = 0; i < count; i++)
        hash = hash * 1000003 + (uint64_t)values[i];
    return hash;
}

static void try_case(hid_t file, hid_t dataset, const struct shape *shape, H5D_layout_t layout)
{
    static struct elements elements;
    int relation = (int)below(layout <= H5D_CONTIGUOUS ? OTHER_RANK + 1 : OTHER_RANK),
        writes = (int)below(2);
    struct shape passed = draw_passed_shape(shape, relation);
    int kind = (int)below(passed.rank ? IRREGULAR + 1 : NONE + 1);
    hid_t space = make_space(&passed);
    int has_offset = draw_selection(space, &passed, kind, &elements);
    const char *expected =
        any_outside(&elements, &passed, shape, layout)
            ? "refused"
            : verdict_inside(&elements, &passed, shape, layout, kind, has_offset);
    /* What HDF5 rejects depends on its release: some let a point one past the end through. */
    if (H5Sselect_valid(space) <= 0)
        expected = "failed";
    if (strcmp(expected, "left_out") == 0 ||
        (kind == IRREGULAR && !is_intact(space, passed.rank))) {
        CLOSE(space);
        return;
    }
    int stamp = -1 - (int)below(1 << 30);
    for (size_t i = 0; i < elements.count; i++)
        values[i] = stamp;

    int harmless = strcmp(expected, "done") == 0 || strcmp(expected, "forwarded") == 0;
    uint64_t before = harmless ? 0 : digest(file, elements.count);
    hid_t type = H5T_NATIVE_INT;
    struct verdict verdict =
        judge(writes ? H5Dwrite(dataset, type, H5S_BLOCK, space, H5P_DEFAULT, values)
                     : H5Dread(dataset, type, H5S_BLOCK, space, H5P_DEFAULT, values));
    int untouched = harmless || digest(file, elements.count) == before;
    printf("%s rank_%d %s %s %s %s %s %s%s\n", layouts[layout], shape->rank, relations[relation],
           kinds[kind], has_offset ? "offset" : "no_offset", writes ? "write" : "read", expected,
           verdict.word, untouched ? "" : "_but_moved");
    CLOSE(space);
}

static hid_t create_virtual(hid_t file, const struct shape *shape)
{
    CLOSE(create_dataset(file, "source", H5T_NATIVE_INT, H5D_CONTIGUOUS, shape->rank, shape->size));
    hid_t dcpl = timeless(H5P_DATASET_CREATE), space = make_space(shape);
    REQUIRE(H5Pset_virtual(dcpl, space, ".", "source", space) >= 0);
    hid_t dataset = H5Dcreate2(file, "x", H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    CLOSE(space, dcpl);
    return dataset;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    state = strtoull(argv[1], NULL, 10);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(fapl, 1 << 16, 0);
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        struct shape shape = draw_shape((int)below(MOST_RANK + 1));
        H5D_layout_t layout = (H5D_layout_t)below(shape.rank ? 4 : 2);
        hid_t file = create_file("memory.h5", fapl);
        hid_t dataset = layout == H5D_VIRTUAL ? create_virtual(file, &shape)
                                              : create_dataset(file, "x", H5T_NATIVE_INT, layout,
                                                               shape.rank, shape.size);
        count_into(dataset, 1);
        CLOSE(create_series(file, "neighbour", H5D_CONTIGUOUS, 64));
        for (int i = 0; i < CASES_PER_DATASET; i++)
            try_case(file, dataset, &shape, layout);
        CLOSE(dataset, file);
    }
    CLOSE(fapl);
    return 0;
}
