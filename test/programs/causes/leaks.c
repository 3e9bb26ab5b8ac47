/* Programs that leak descriptors, objects and ids, and some that only seem to. A comment on a line
 * is the mark by which a test finds it. */
#define _GNU_SOURCE
#include "../scenario.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

static int kept_per_lock;
static bool thread_opens_during_lock;

static void *open_own_descriptor(void *unused)
{
    REQUIRE(open("own.log", O_CREAT | O_RDWR, 0600) >= 0);
    return unused;
}

static void *open_own_descriptor_and_stay(void *opened)
{
    open_own_descriptor(NULL);
    pthread_barrier_wait(opened);
    pause();
    return NULL;
}

/* HDF5 locks each file that it opens, so this stands in for a layer below it. */
int flock(int descriptor, int operation)
{
    static pthread_barrier_t opened;
    pthread_t thread;

    for (int i = 0; i < kept_per_lock && !(operation & LOCK_UN); i++)
        if (dup(descriptor) < 0)
            return -1;
    if (thread_opens_during_lock) {
        pthread_barrier_init(&opened, NULL, 2);
        REQUIRE(pthread_create(&thread, NULL, open_own_descriptor_and_stay, &opened) == 0);
        pthread_barrier_wait(&opened);
        pthread_barrier_destroy(&opened);
    }
    return 0;
}

static void limit_descriptors(rlim_t most)
{
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, most}) == 0);
}

static hid_t create_numbered(int number, hid_t fapl)
{
    char name[32];
    snprintf(name, sizeof name, "%d.h5", number);
    return H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, fapl); /* numbered */
}

static bool cycle(int times)
{
    for (int i = 0; i < times; i++) {
        hid_t file = H5Fcreate("a.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT); /* cycle */
        if (file < 0)
            return false;
        CLOSE(file);
    }
    return true;
}

static void leak_below(int clean_cycles, int each)
{
    limit_descriptors(512);
    cycle(clean_cycles);
    kept_per_lock = each;
    cycle(32);
}

static void layer_leaks(void)
{
    leak_below(0, 1);
}

static void layer_leaks_three(void)
{
    leak_below(0, 3);
}

static void layer_leaks_from_cycle_20(void)
{
    leak_below(20, 1);
}

static void layer_leaks_from_cycle_500(void)
{
    leak_below(500, 1);
}

static void layer_leaks_every_fourth(void)
{
    limit_descriptors(512);
    for (int i = 0; i < 200; i++) {
        kept_per_lock = i % 4 == 0;
        cycle(1);
    }
}

static void layer_exhausts(void)
{
    limit_descriptors(64);
    kept_per_lock = 1;
    REQUIRE(!cycle(100));
}

static void layer_keeps_one_for_good(void)
{
    kept_per_lock = 1;
    cycle(1);
    kept_per_lock = 0;
    cycle(100);
}

static void own_descriptors(void)
{
    limit_descriptors(128);
    for (int i = 0; i < 55; i++) {
        hid_t file = create_file("a.h5", H5P_DEFAULT);
        REQUIRE(open("a.h5", O_RDONLY) >= 0);
        CLOSE(file);
        REQUIRE(open("a.h5", O_RDONLY) >= 0);
    }
}

static void own_descriptors_in_threads(void)
{
    thread_opens_during_lock = true;
    cycle(40);
}

static void own_descriptors_exhaust(void)
{
    hid_t in_memory[40], fapl = H5Pcreate(H5P_FILE_ACCESS);
    limit_descriptors(64);
    H5Pset_fapl_core(fapl, 4096, 0);
    for (size_t i = 0; i < LENGTH(in_memory); i++)
        in_memory[i] = create_numbered((int)i, fapl);
    while (open("own.log", O_CREAT | O_RDWR, 0600) >= 0)
        continue;
    REQUIRE(!cycle(1));
    for (size_t i = 0; i < LENGTH(in_memory); i++)
        CLOSE(in_memory[i]);
}

static void mounts(void)
{
    for (int i = 0; i < 80; i++) {
        hid_t parent = create_file("a.h5", H5P_DEFAULT), child = create_file("b.h5", H5P_DEFAULT);
        CLOSE(create_group(parent, "m"), create_group(child, "g"));
        REQUIRE(H5Fmount(parent, "m", child, H5P_DEFAULT) >= 0);
        hid_t inside = H5Gopen2(parent, "m/g", H5P_DEFAULT);
        if (i % 2)
            CLOSE(child, parent, inside);
        else
            CLOSE(inside, parent, child);
    }
}

/* Each parent stays open, with its descriptor, for as long as the object in its child does. */
static void mounts_held_by_their_children(void)
{
    hid_t inside[20];
    for (int i = 0; i < 20; i++) {
        hid_t child = create_numbered(2 * i, H5P_DEFAULT);
        hid_t parent = create_numbered(2 * i + 1, H5P_DEFAULT);
        CLOSE(create_group(parent, "m"), create_group(child, "g"));
        REQUIRE(H5Fmount(parent, "m", child, H5P_DEFAULT) >= 0);
        inside[i] = H5Gopen2(parent, "m/g", H5P_DEFAULT);
        CLOSE(child, parent);
    }
    for (int i = 0; i < 20; i++)
        CLOSE(inside[i]);
}

static void external_link_cache(void)
{
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_elink_file_cache_size(fapl, 64);
    hid_t index = create_file("index.h5", fapl);
    for (int i = 0; i < 40; i++) {
        char name[32];
        snprintf(name, sizeof name, "%d.h5", i);
        hid_t file = create_numbered(i, H5P_DEFAULT);
        H5Lcreate_external(name, "/", index, name, H5P_DEFAULT, H5P_DEFAULT);
        CLOSE(H5Gopen2(index, name, H5P_DEFAULT), file);
    }
    CLOSE(index, fapl);
}

static int hold_files(int wanted)
{
    hid_t groups[200];
    int count = 0;
    limit_descriptors(128);
    for (hid_t file; count < wanted && (file = create_numbered(count, H5P_DEFAULT)) >= 0; count++) {
        groups[count] = H5Gopen2(file, "/", H5P_DEFAULT); /* holder */
        CLOSE(file);
    }
    for (int i = 0; i < count; i++)
        CLOSE(groups[i]);
    return count;
}

static void ids_hold_half(void)
{
    REQUIRE(hold_files(64) == 64);
}

static void ids_hold_nearly_all(void)
{
    REQUIRE(hold_files(118) == 118);
}

static void ids_exhaust(void)
{
    REQUIRE(hold_files(200) < 128);
}

static void ids_exhaust_silenced(void)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    ids_exhaust();
}

static void one_of_each_kind(void)
{
    hid_t scalar = H5Screate(H5S_SCALAR), type = H5Tcopy(H5T_NATIVE_INT), none = H5P_DEFAULT;
    hid_t file = H5Fcreate("a.h5", H5F_ACC_TRUNC, none, none); /* file */
    H5Gcreate2(file, "g", none, none, none);                   /* group */
    H5Dcreate2(file, "x", type, scalar, none, none, none);     /* dataset */
    H5Acreate2(file, "units", type, scalar, none, none);       /* attribute */
    H5Tcommit2(file, "t", type, none, none, none);             /* committed datatype */
}

static void leaks_in_two_files_by_turns(void)
{
    hid_t files[] = {create_file("a.h5", H5P_DEFAULT), create_file("b.h5", H5P_DEFAULT)};
    for (int i = 0; i < 10; i++)
        H5Oopen(files[i % 2], "/", H5P_DEFAULT);
    CLOSE(files[0], files[1]);
}

static hid_t closing(H5F_close_degree_t degree)
{
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(fapl, degree);
    return fapl;
}

static void strong_close(void)
{
    hid_t file = create_file("a.h5", closing(H5F_CLOSE_STRONG));
    create_series(file, "x", H5D_CHUNKED, 4);
    create_group(file, "g");
    CLOSE(file);
}

static void closed_after_the_file(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), x = create_series(file, "x", H5D_CHUNKED, 4);
    H5R_ref_t reference;
    H5Rcreate_object(file, "x", H5P_DEFAULT, &reference);
    hid_t again = H5Freopen(file), through = H5Ropen_object(&reference, H5P_DEFAULT, H5P_DEFAULT);
    H5Rdestroy(&reference);
    CLOSE(file, again);
    count_into(x, 5);
    H5Drefresh(x);
    CLOSE(H5Iget_file_id(x), x, through);
}

static void pile_ids(int count)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT), x = create_series(file, "x", H5D_CHUNKED, 4);
    hid_t scalar = H5Screate(H5S_SCALAR);
    hid_t units = H5Acreate2(x, "units", H5T_NATIVE_INT, scalar, H5P_DEFAULT, H5P_DEFAULT);
    for (int i = 0; i < count; i++) {
        H5Aget_space(units);       /* spaces */
        H5Dget_type(x);            /* types */
        H5Dget_create_plist(x);    /* lists */
        H5Fget_access_plist(file); /* access lists */
        CLOSE(H5Dget_space(x));
    }
    CLOSE(units, scalar, x, file);
}

static void ids_pile_up(void)
{
    pile_ids(300);
}

static void a_few_ids(void)
{
    pile_ids(20);
}

static void reopened_for_writing(void)
{
    hid_t file = create_file("a.h5", H5P_DEFAULT);
    CLOSE(create_group(file, "g"), file);
    file = H5Fopen("a.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    hid_t other = create_file("b.h5", H5P_DEFAULT);
    hid_t group = H5Gopen2(file, "g", H5P_DEFAULT); /* reader */
    CLOSE(file);
    REQUIRE(symlink("a.h5", "alias.h5") == 0);
    REQUIRE(H5Fopen("alias.h5", H5F_ACC_RDWR, H5P_DEFAULT) < 0);
    CLOSE(group, other);
}

static void semi_close(void)
{
    hid_t file = create_file("a.h5", closing(H5F_CLOSE_SEMI));
    hid_t group = H5Gcreate2(file, "g", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT); /* semi */
    REQUIRE(H5Fclose(file) < 0);
    CLOSE(group, file);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(layer_leaks),
        SCENARIO(layer_leaks_three),
        SCENARIO(layer_leaks_from_cycle_20),
        SCENARIO(layer_leaks_from_cycle_500),
        SCENARIO(layer_leaks_every_fourth),
        SCENARIO(layer_exhausts),
        SCENARIO(layer_keeps_one_for_good),
        SCENARIO(own_descriptors),
        SCENARIO(own_descriptors_in_threads),
        SCENARIO(own_descriptors_exhaust),
        SCENARIO(mounts),
        SCENARIO(mounts_held_by_their_children),
        SCENARIO(external_link_cache),
        SCENARIO(ids_hold_half),
        SCENARIO(ids_hold_nearly_all),
        SCENARIO(ids_exhaust),
        SCENARIO(ids_exhaust_silenced),
        SCENARIO(one_of_each_kind),
        SCENARIO(leaks_in_two_files_by_turns),
        SCENARIO(strong_close),
        SCENARIO(closed_after_the_file),
        SCENARIO(ids_pile_up),
        SCENARIO(a_few_ids),
        SCENARIO(reopened_for_writing),
        SCENARIO(semi_close),
    };
    return run_scenario(scenarios, LENGTH(scenarios), argv[argc - 1]);
}
