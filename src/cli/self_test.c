#include "cli/self_test.h"

#include "base/system.h"
#include "cli/env.h"
#include "cli/say.h"
#include "model/releases.h"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATIENCE = 60 /* seconds */
};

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
    int (*get_version)(unsigned *, unsigned *, unsigned *);

    /* This starts HDF5, which fails if it cannot load the connector that is set. */
    if (address_load(library, "H5get_libversion", &get_version) &&
        get_version(&major, &minor, &release) < 0)
        _exit(EXIT_USAGE);
    doctor_print("HDF5", "%u.%u.%u, %s", major, minor, release, path);
    if (major < 2 && minor < 14) {
        doctor_print("problem", "this HDF5 is too old: h5san needs 1.14 or later");
        doctor_print("fix", "use HDF5 1.14 or later; conda-forge has it");
        return false;
    }
    if (!release_is_known(major, minor))
        doctor_print("note", "h5san knows the internals of " KNOWN_RELEASES
                             ", so here it checks through the public API alone");
    return true;
}

/* The write is made by libh5san, which knows HDF5's functions; see hooks/vol/self_test.c. */
static bool prove(void *library, const char *file_name)
{
    struct text path = {0};
    char reason[1024] = "";
    int (*start)(void), (*overrun)(const char *, char *, size_t);

    if (!address_load(library, "H5open", &start) || start() < 0)
        return false;
    install_path(&path, "lib/h5san/plugin/libh5san.so");
    void *plugin = dlopen(text_string(&path), RTLD_LAZY | RTLD_NOLOAD);
    text_free(&path);
    if (!plugin || !address_load(plugin, "h5san_binding_overrun", &overrun) ||
        !overrun(file_name, reason, sizeof reason))
        return false;
    doctor_print("connector", "attaches");
    const char *numbers = strstr(reason, "dimension ");
    if (!string_starts(reason, "h5san: ") || !numbers)
        return false;
    doctor_print("proof", "a write of 16 elements to a dataset of 8 was refused: %.*s",
                 (int)strcspn(numbers, ";"), numbers);
    return true;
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
