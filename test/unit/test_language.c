#include "model/dimensions.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define PACKAGES "/env/site-packages/"

/* Frames, innermost first. One with ".py" or ".hpp" is a source file, and any other a module. The
 * user's are those under /home. */
struct route {
    const char *frames[6];
    const char *expected;
};

static struct language language_through(const char *const *paths)
{
    struct location frames[6] = {0}, place = {0};
    struct stack *stack = calloc(1, sizeof *stack + LENGTH(frames) * sizeof(struct location *));

    for (const char *path; (path = paths[stack->depth]); stack->depth++) {
        struct location *frame = stack->frames[stack->depth] = &frames[stack->depth];
        bool is_python = string_ends(path, ".py"), is_header = string_ends(path, ".hpp");
        frame->file = is_python || is_header ? (char *)path : NULL;
        frame->module = is_python ? NULL : is_header ? "/home/solver" : (char *)path;
        frame->is_library = !string_starts(path, "/home");
    }
    place.stack = stack;
    struct language language = language_of(&place);
    free(stack);
    return language;
}

static void fix_is_for_the_outermost_library_beneath_the_user(void **state)
{
    static const struct route routes[] = {
        {{"/home/solver"}, "H5F_ACC_RDWR"},
        {{"/lib/libhdf5_openmpi_fortran.so.310", "/home/solver"}, "H5F_ACC_RDWR_F"},
        {{"/usr/include/highfive/H5File.hpp", "/home/solver"}, "File::ReadWrite"},
        {{"/lib/libnetcdf.so.22", "/home/solver"}, "NC_WRITE"},
        {{"/lib/libnetcdf.so.22", "/lib/libnetcdff.so.7", "/home/solver"}, "NF90_WRITE"},
        {{PACKAGES "h5py/_hl/files.py", PACKAGES "anndata/io.py", "/home/a.py"}, "\"a\""},
        /* The user's own extension module calls C. */
        {{"/home/mine.cpython-313.so", PACKAGES "xarray/core.py", "/home/a.py"}, "H5F_ACC_RDWR"},
        /* A library of the user's in C, called from Fortran. */
        {{"/home/libio.so", "/lib/libhdf5_fortran.so"}, "H5F_ACC_RDWR"}};
    struct text help = {0};

    (void)state;
    for (size_t i = 0; i < LENGTH(routes); i++) {
        text_clear(&help);
        fixes_format(&help, language_through(routes[i].frames),
                     &(struct proposed_fix){FIX_OPEN_FOR_WRITING}, 1);
        assert_string_equal(strrchr(help.data, ' ') + 1, routes[i].expected);
    }
    text_free(&help);
}

static void folders_and_callers_above_the_user_do_not_count(void **state)
{
    const char *callback[] = {PACKAGES "h5py/a.py", "/home/a.py", PACKAGES "xarray/b.py", NULL};
    const char *named_folder[] = {"/envs/xarray/site-packages/h5py/a.py", "/home/tables/a.py",
                                  NULL};
    const char *own_interpreter[] = {PACKAGES "h5py/h5d.cpython-313.so", "/home/python",
                                     PACKAGES "xarray/b.py", "/home/a.py", NULL};

    (void)state;
    assert_false(speaks(language_through(callback), IN_XARRAY));
    assert_int_equal(language_through(named_folder).dialects, language_through(callback).dialects);
    assert_true(speaks(language_through(own_interpreter), IN_XARRAY));
}

/* Guards the fixes that are yet to be added, too. */
static void no_fix_names_a_function_of_another_language(void **state)
{
    static const struct route routes[] = {
        {{PACKAGES "h5py/a.py"}, "nc_ NC_ H5"},
        {{PACKAGES "tables/a.py"}, "nc_ NC_ H5 h5py"},
        {{PACKAGES "tables/a.py", PACKAGES "pandas/io/a.py"}, "nc_ NC_ H5 h5py"},
        {{PACKAGES "netCDF4/a.py"}, "nc_ NC_ H5 h5py"},
        {{PACKAGES "netCDF4/a.py", PACKAGES "xarray/a.py"}, "nc_ NC_ H5 h5py"},
        {{"/lib/libnetcdf.so"}, "H5 h5py nf90_"},
        {{"/lib/libnetcdff.so"}, "nc_ NC_ H5 h5py"},
        {{"/lib/libhdf5_fortran.so"}, "nc_ h5py H5Dc H5Dg H5Fc H5L H5P"},
        {{"/home/solver"}, "nc_ h5py"}};
    struct text help = {0};

    (void)state;
    for (size_t i = 0; i < LENGTH(routes); i++) {
        for (enum fix fix = FIX_NONE + 1; fix < FIX_COUNT; fix++) {
            char *words = string_copy(routes[i].expected);
            text_clear(&help);
            fixes_format(&help, language_through(routes[i].frames),
                         &(struct proposed_fix){fix, .arguments = {"1", "2", "3", "4"}}, 1);
            for (char *word = strtok(words, " "); word; word = strtok(NULL, " ")) {
                const char *found = strstr(help.data, word);
                if (found && (found == help.data || strchr(" (`", found[-1])))
                    fail_msg("%s says %s through %s", fix_id(fix), word, routes[i].frames[0]);
            }
            free(words);
        }
    }
    text_free(&help);
}

static void only_names_of_functions_are_spelled_anew(void **state)
{
    struct language fortran = language_through((const char *[]){"/lib/libhdf5_fortran.so", NULL});
    struct text help = {0};

    (void)state;
    fixes_format(&help, fortran,
                 (struct proposed_fix[]){{FIX_CLOSE_FILES, .arguments = {"H5Fclose"}},
                                         {FIX_DID_YOU_MEAN, JOINT_OR, {"H5Data"}}},
                 2);
    assert_string_equal(help.data, "call h5fclose_f on each; or did you mean H5Data?");
    text_free(&help);
}

static void shapes_of_a_collective_call_turn_for_fortran(void **state)
{
    struct location place = {.module = "/lib/libhdf5_fortran.so"};
    struct text text = {0};

    (void)state;
    add_with_shapes_at(&text, &place,
                       " on /2 x 3 (f, shape 4 x 6, at most unlimited x 6, chunks 1 x 6)");
    assert_string_equal(text.data,
                        " on /2 x 3 (f, shape 6 x 4, at most 6 x unlimited, chunks 6 x 1)");
    text_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fix_is_for_the_outermost_library_beneath_the_user),
        cmocka_unit_test(folders_and_callers_above_the_user_do_not_count),
        cmocka_unit_test(no_fix_names_a_function_of_another_language),
        cmocka_unit_test(only_names_of_functions_are_spelled_anew),
        cmocka_unit_test(shapes_of_a_collective_call_turn_for_fortran)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
