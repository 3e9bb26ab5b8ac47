/* Probes of the ways to reach an object: references, links, mounts, iteration, images. */
#include "probe.h"

static void old_references(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), region = select_range(8, 2, 3);
    CLOSE(create_series(file, "x", H5D_CONTIGUOUS, 8));
    hobj_ref_t object;
    hdset_reg_ref_t part;
    MUST(H5Rcreate(&object, file, "x", H5R_OBJECT, -1));
    MUST(H5Rcreate(&part, file, "x", H5R_DATASET_REGION, region));
    FAILS(H5Rcreate(&(hobj_ref_t){0}, file, "missing", H5R_OBJECT, -1));
    hid_t objects = create_dataset(file, "objects", H5T_STD_REF_OBJ, H5D_CONTIGUOUS, 0, NULL);
    hid_t parts = create_dataset(file, "parts", H5T_STD_REF_DSETREG, H5D_CONTIGUOUS, 0, NULL);
    MUST(H5Dwrite(objects, H5T_STD_REF_OBJ, H5S_ALL, H5S_ALL, H5P_DEFAULT, &object));
    MUST(H5Dwrite(parts, H5T_STD_REF_DSETREG, H5S_ALL, H5S_ALL, H5P_DEFAULT, &part));
    MUST(H5Dread(objects, H5T_STD_REF_OBJ, H5S_ALL, H5S_ALL, H5P_DEFAULT, &object));
    MUST(H5Dread(parts, H5T_STD_REF_DSETREG, H5S_ALL, H5S_ALL, H5P_DEFAULT, &part));

    hid_t target = MUST_ID(H5Rdereference2(file, H5P_DEFAULT, H5R_OBJECT, &object));
    hid_t stored = MUST_ID(H5Rget_region(file, H5R_DATASET_REGION, &part));
    int values[3];
    MUST(H5Dread(target, H5T_NATIVE_INT, H5S_BLOCK, stored, H5P_DEFAULT, values));
    print_values(values, 3);
    show(target);
    H5R_ref_t upgraded;
    MUST(H5Dread(objects, H5T_STD_REF, H5S_ALL, H5S_ALL, H5P_DEFAULT, &upgraded));
    MUST(H5Rdestroy(&upgraded));
    CLOSE(stored, target, parts, objects, region, file);
}

static void new_references(void)
{
    write_series_file("other.h5", H5D_CHUNKED, 4);
    hid_t other = MUST_ID(H5Fopen("other.h5", H5F_ACC_RDONLY, H5P_DEFAULT));
    hid_t file = create_file("a.h5", H5P_DEFAULT), region = select_range(8, 2, 3);
    CLOSE(create_series(file, "x", H5D_CONTIGUOUS, 8));
    H5R_ref_t references[3];
    MUST(H5Rcreate_object(file, "x", H5P_DEFAULT, &references[0]));
    MUST(H5Rcreate_region(file, "x", region, H5P_DEFAULT, &references[1]));
    MUST(H5Rcreate_object(other, "x", H5P_DEFAULT, &references[2]));
    hid_t dataset = create_dataset(file, "references", H5T_STD_REF, H5D_CONTIGUOUS, 1, SIZES(3));
    MUST(H5Dwrite(dataset, H5T_STD_REF, H5S_ALL, H5S_ALL, H5P_DEFAULT, references));
    for (int i = 0; i < 3; i++)
        MUST(H5Rdestroy(&references[i]));
    CLOSE(other);

    MUST(H5Dread(dataset, H5T_STD_REF, H5S_ALL, H5S_ALL, H5P_DEFAULT, references));
    for (int i = 0; i < 3; i++) {
        hid_t target = MUST_ID(H5Ropen_object(&references[i], H5P_DEFAULT, H5P_DEFAULT));
        show(target);
        MUST(H5Oclose(target));
        MUST(H5Rdestroy(&references[i]));
    }
    CLOSE(dataset, region, file);
}

static void external_links(void)
{
    write_series_file("other.h5", H5D_CHUNKED, 4);
    hid_t file = create_file("a.h5", H5P_DEFAULT);
    MUST(H5Lcreate_external("other.h5", "/x", file, "x", H5P_DEFAULT, H5P_DEFAULT));
    MUST(H5Lcreate_external("other.h5", "/", file, "root", H5P_DEFAULT, H5P_DEFAULT));
    MUST(H5Lcreate_external("other.h5", "/y", file, "no_object", H5P_DEFAULT, H5P_DEFAULT));
    MUST(H5Lcreate_external("missing.h5", "/x", file, "no_file", H5P_DEFAULT, H5P_DEFAULT));
    FAILS(H5Dopen2(file, "no_object", H5P_DEFAULT));
    FAILS(H5Dopen2(file, "no_file", H5P_DEFAULT));
    CLOSE(create_series(file, "root/made", H5D_CONTIGUOUS, 3));
    show_path(file, "root/made");

    hid_t dataset = MUST_ID(H5Dopen2(file, "x", H5P_DEFAULT));
    MUST(H5Fclose(file));
    MUST(H5Dset_extent(dataset, SIZES(6)));
    count_into(dataset, 10);
    show(dataset);
    hid_t owner = MUST_ID(H5Iget_file_id(dataset));
    SEE(H5Iget_ref(owner));
    SEE(H5Fget_obj_count(owner, H5F_OBJ_ALL));
    CLOSE(owner, dataset);
    /* Truncation fails while anything holds the file open. */
    CLOSE(create_file("a.h5", H5P_DEFAULT));
}

static void mounts(void)
{
    write_series_file("child.h5", H5D_CONTIGUOUS, 5);
    hid_t parent = create_file("a.h5", H5P_DEFAULT);
    hid_t child = MUST_ID(H5Fopen("child.h5", H5F_ACC_RDWR, H5P_DEFAULT));
    CLOSE(create_group(parent, "mount"), create_series(parent, "mount/x", H5D_CONTIGUOUS, 2));
    MUST(H5Fmount(parent, "mount", child, H5P_DEFAULT));
    FAILS(H5Fmount(parent, "mount", child, H5P_DEFAULT));
    MUST(H5Fclose(child));
    hid_t dataset = MUST_ID(H5Dopen2(parent, "mount/x", H5P_DEFAULT));
    count_into(dataset, 20);
    show(dataset);
    MUST(H5Funmount(parent, "mount"));
    FAILS(H5Funmount(parent, "mount"));
    show(dataset);
    show_path(parent, "mount/x");
    CLOSE(dataset, parent);
}

static herr_t visit_link(hid_t group, const char *name, const H5L_info2_t *link, void *stop)
{
    (void)link;
    hid_t object = MUST_ID(H5Oopen(group, name, H5P_DEFAULT));
    if (H5Iget_type(object) == H5I_GROUP)
        SEE(H5Literate2(object, H5_INDEX_NAME, H5_ITER_INC, NULL, visit_link, stop));
    else
        show(object);
    FAILS(H5Dopen2(group, "missing", H5P_DEFAULT));
    MUST(H5Oclose(object));
    return *(herr_t *)stop;
}

static herr_t visit_object(hid_t root, const char *name, const H5O_info2_t *info, void *context)
{
    (void)context;
    if (info->type != H5O_TYPE_DATASET)
        return 0;
    hid_t dataset = MUST_ID(H5Oopen_by_token(root, info->token));
    puts(name);
    count_into(dataset, 7);
    show(dataset);
    return H5Oclose(dataset);
}

static herr_t visit_attribute(hid_t dataset, const char *name, const H5A_info_t *info, void *unused)
{
    (void)unused;
    printf("%s has %d bytes\n", name, (int)info->data_size);
    show(dataset);
    return 0;
}

static void iteration_with_nested_calls(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), scalar = H5Screate(H5S_SCALAR);
    hid_t group = create_group(file, "g"), dataset = create_series(file, "x", H5D_COMPACT, 3);
    CLOSE(create_series(group, "y", H5D_CHUNKED, 4), create_series(group, "z", H5D_CONTIGUOUS, 2));
    CLOSE(MUST_ID(H5Acreate2(dataset, "unit", H5T_NATIVE_INT, scalar, H5P_DEFAULT, H5P_DEFAULT)));
    for (herr_t stop = -1; stop <= 1; stop++)
        SEE(H5Literate2(file, H5_INDEX_NAME, H5_ITER_INC, NULL, visit_link, &stop));
    MUST(H5Lvisit2(file, H5_INDEX_NAME, H5_ITER_INC, visit_link, &(herr_t){0}));
    MUST(H5Ovisit3(file, H5_INDEX_NAME, H5_ITER_INC, visit_object, NULL, H5O_INFO_BASIC));
    MUST(H5Aiterate2(dataset, H5_INDEX_NAME, H5_ITER_INC, NULL, visit_attribute, NULL));
    CLOSE(dataset, group, scalar, file);
}

static void *allocate_image(size_t size, H5FD_file_image_op_t operation, void *context)
{
    (void)context;
    printf("image of %zu bytes allocated by operation %d\n", size, (int)operation);
    return malloc(size);
}

static void file_images(void)
{
    static char image[1 << 16];
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(fapl, 1024, 0);
    hid_t file = create_file("memory.h5", fapl);
    CLOSE(create_series(file, "x", H5D_CHUNKED, 6));
    MUST(H5Fflush(file, H5F_SCOPE_LOCAL));
    long long size = SEE(H5Fget_file_image(file, image, sizeof image));
    CLOSE(file);

    H5FD_file_image_callbacks_t callbacks = {.image_malloc = allocate_image};
    MUST(H5Pset_file_image_callbacks(fapl, &callbacks));
    MUST(H5Pset_file_image(fapl, image, (size_t)size));
    file = MUST_ID(H5Fopen("image.h5", H5F_ACC_RDONLY, fapl));
    show_path(file, "x");
    CLOSE(file, fapl);
}

static void committed_types(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), tcpl = timeless(H5P_DATATYPE_CREATE);
    hid_t type = H5Tcopy(H5T_STD_I32BE);
    MUST(H5Tcommit2(file, "type", type, H5P_DEFAULT, tcpl, H5P_DEFAULT));
    FAILS(H5Tcommit2(file, "again", type, H5P_DEFAULT, tcpl, H5P_DEFAULT));
    hid_t dataset = create_dataset(file, "x", type, H5D_CHUNKED, 1, SIZES(4));
    count_into(dataset, 1);
    hid_t stored = MUST_ID(H5Dget_type(dataset));
    hid_t opened = MUST_ID(H5Topen2(file, "type", H5P_DEFAULT));
    int values[4];
    MUST(H5Dread(dataset, opened, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    print_values(values, 4);
    SEE(H5Tcommitted(stored));
    SEE(H5Tequal(stored, opened));
    MUST(H5Tflush(opened));
    SEE(H5Fget_obj_count(file, H5F_OBJ_DATATYPE));
    CLOSE(opened, stored, dataset, type, tcpl, file);
    CLOSE(create_file("a.h5", H5P_DEFAULT));
}

static void renamed_copied_and_anonymous_datasets(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), other = create_file("b.h5", H5P_DEFAULT);
    hid_t dcpl = timeless(H5P_DATASET_CREATE), space = select_range(4, 0, 4);
    hid_t dataset = MUST_ID(H5Dcreate_anon(file, H5T_NATIVE_INT, space, dcpl, H5P_DEFAULT));
    count_into(dataset, 1);
    show(dataset);
    MUST(H5Olink(dataset, file, "named", H5P_DEFAULT, H5P_DEFAULT));
    MUST(H5Lmove(file, "named", file, "not\xff UTF-8 \"%s\n", H5P_DEFAULT, H5P_DEFAULT));
    show(dataset);
    MUST(H5Lcreate_hard(dataset, ".", file, "hard", H5P_DEFAULT, H5P_DEFAULT));
    MUST(H5Ocopy(file, "hard", other, "copy", H5P_DEFAULT, H5P_DEFAULT));
    show_path(other, "copy");
    MUST(H5Ldelete(file, "hard", H5P_DEFAULT));
    MUST(H5Ldelete(file, "not\xff UTF-8 \"%s\n", H5P_DEFAULT));
    show(dataset);
    CLOSE(dataset, space, dcpl, other, file);
}

static void close_degrees(void)
{
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(fapl, H5F_CLOSE_SEMI);
    hid_t file = create_file("semi.h5", fapl), dataset = create_series(file, "x", H5D_CHUNKED, 4);
    MUST(H5Dclose(dataset));
    MUST(H5Fclose(file));
    H5Pset_fclose_degree(fapl, H5F_CLOSE_STRONG);
    file = create_file("strong.h5", fapl);
    dataset = create_series(file, "x", H5D_CHUNKED, 4);
    MUST(H5Fclose(file));
    SEE(H5Iis_valid(dataset));
    CLOSE(fapl);
}

int main(int argc, char **argv)
{
    static const struct scenario probes[] = {
        SCENARIO(old_references),
        SCENARIO(new_references),
        SCENARIO(external_links),
        SCENARIO(mounts),
        SCENARIO(iteration_with_nested_calls),
        SCENARIO(file_images),
        SCENARIO(committed_types),
        SCENARIO(renamed_copied_and_anonymous_datasets),
        SCENARIO(close_degrees),
    };
    return run_probe(probes, LENGTH(probes), argv[argc - 1]);
}
