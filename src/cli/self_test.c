#include "cli/self_test.h"

#include "base/system.h"
#include "cli/say.h"
#include "model/releases.h"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

typedef int64_t id;

enum {
    TRUNCATE = 2,
    PATIENCE = 60 /* seconds */
};

struct frame {
    id class, major, minor;
    unsigned line;
    const char *function, *file, *description;
};

static struct {
    int (*version)(unsigned *, unsigned *, unsigned *);
    int (*set_handler)(id, void *, void *);
    int (*walk)(id, int, int (*)(unsigned, const struct frame *, void *), void *);
    int (*is_registered)(const char *);
    id (*create_file)(const char *, unsigned, id, id);
    id (*create_space)(int, const uint64_t *, const uint64_t *);
    id (*create_dataset)(id, const char *, id, id, id, id, id);
    int (*write)(id, id, id, id, id, const void *);
    const id *native_int;
} hdf5;

static bool describe_mpi(void *library)
{
    static char version[1 << 15];
    int (*get_version)(char *, int *), length;

    if (!dlsym(library, "H5Pset_fapl_mpio")) {
        doctor_print("MPI", "none; this HDF5 is serial");
        return true;
    }
    if (address_load(library, "MPI_Get_library_version", &get_version))
        get_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    for (char *tab = version; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    doctor_print("MPI", "%s", version[0] ? version : "unknown");
    if (dlsym(library, "ompi_mpi_comm_world") || dlsym(library, "MPIR_Dup_fn"))
        return true;
    doctor_print("problem", "with this MPI, transfers are checked but ranks are not compared");
    doctor_print("fix", "use Open MPI, or an MPI of the MPICH family");
    return false;
}

static bool describe(void *library, const char *path)
{
    unsigned major = 0, minor = 0, release = 0;

    /* This starts HDF5, which fails if it cannot load the connector that is set. */
    if (address_load(library, "H5get_libversion", &hdf5.version) &&
        hdf5.version(&major, &minor, &release) < 0)
        _exit(EXIT_USAGE);
    doctor_print("HDF5", "%u.%u.%u, %s", major, minor, release, path);
    if (release_is_known(major, minor))
        return true;
    bool is_older = major < 2 && minor < 14;
    doctor_print("problem", "this HDF5 is too %s: h5san checks " KNOWN_RELEASES,
                 is_older ? "old" : "new");
    doctor_print("fix", is_older ? "use HDF5 1.14 or later; conda-forge has it" : "upgrade h5san");
    return false;
}

static int keep_deepest(unsigned number, const struct frame *frame, void *reason)
{
    if (number == 0 && frame->description)
        text_add(reason, frame->description);
    return 0;
}

static bool prove(void *library, const char *file_name)
{
    static const int values[16];
    struct text reason = {0};

    if (!address_load(library, "H5Eset_auto2", &hdf5.set_handler) ||
        !address_load(library, "H5Ewalk2", &hdf5.walk) ||
        !address_load(library, "H5VLis_connector_registered_by_name", &hdf5.is_registered) ||
        !address_load(library, "H5Fcreate", &hdf5.create_file) ||
        !address_load(library, "H5Screate_simple", &hdf5.create_space) ||
        !address_load(library, "H5Dcreate2", &hdf5.create_dataset) ||
        !address_load(library, "H5Dwrite", &hdf5.write) ||
        !address_load(library, "H5T_NATIVE_INT_g", &hdf5.native_int))
        return false;
    hdf5.set_handler(0, NULL, NULL);
    if (hdf5.is_registered("h5san") <= 0)
        return false;
    doctor_print("connector", "attaches");
    id file = hdf5.create_file(file_name, TRUNCATE, 0, 0),
       larger = hdf5.create_space(1, (uint64_t[]){16}, NULL);
    id dataset = hdf5.create_dataset(file, "x", *hdf5.native_int,
                                     hdf5.create_space(1, (uint64_t[]){8}, NULL), 0, 0, 0);
    if (hdf5.write(dataset, *hdf5.native_int, larger, larger, 0, values) < 0)
        hdf5.walk(0, 0, keep_deepest, &reason);
    const char *text = text_string(&reason), *numbers = strstr(text, "dimension ");
    bool refused = string_starts(text, "h5san: ") && numbers;
    if (refused)
        doctor_print("proof", "a write of 16 elements to a dataset of 8 was refused: %.*s",
                     (int)strcspn(numbers, ";"), numbers);
    text_free(&reason);
    return refused;
}

static _Noreturn void try_in_child(const char *path, bool attach, const char *file_name)
{
    alarm(PATIENCE);
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        doctor_print("problem", "cannot load %s", dlerror());
        doctor_print("fix", "set LD_LIBRARY_PATH as the program needs it");
        _exit(EXIT_FINDINGS);
    }
    if (!describe(library, path))
        _exit(EXIT_FINDINGS);
    bool healthy = describe_mpi(library);
    if (attach && !prove(library, file_name))
        _exit(EXIT_USAGE);
    _exit(healthy ? EXIT_SUCCESS : EXIT_FINDINGS);
}

bool self_test(const char *library, bool attach)
{
    struct text file = {0};
    int status = 0;

    text_format(&file, "%s/h5san-doctor-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    int descriptor = mkstemp(must(file.data));
    if (descriptor < 0)
        refuse("cannot create %s; set TMPDIR to a writable folder", file.data);
    close(descriptor);
    pid_t child = fork();
    if (child == 0)
        try_in_child(library, attach, file.data);
    bool has_spoken = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
                      WEXITSTATUS(status) != EXIT_USAGE;
    unlink(file.data);
    text_free(&file);
    if (!has_spoken) {
        doctor_print("problem", "with %s, the connector did not attach or did not refuse the write",
                     library);
        doctor_print("fix", "see any message above; if another connector is set, try without it");
    }
    return has_spoken && WEXITSTATUS(status) == EXIT_SUCCESS;
}
