#include "cli/find_hdf5.h"

#include "cli/say.h"

#include <ctype.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Prints the libraries in the order in which the packages load them, as the loader's trace does. */
static const char python_probe[] =
    "import importlib\n"
    "for name in ('h5py', 'netCDF4', 'tables'):\n"
    "    try: importlib.import_module(name)\n"
    "    except Exception: continue\n"
    "    for line in open('/proc/self/maps'): print(line[line.find(' /'):].rstrip(), '(')\n";

static bool is_program(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static bool find_program(struct text *path, const char *word)
{
    const char *folders = strchr(word, '/') ? NULL : getenv("PATH");

    text_add(path, word);
    for (size_t length; folders && *folders; folders += length + (folders[length] == ':')) {
        length = strcspn(folders, ":");
        text_clear(path);
        text_format(path, "%.*s/%s", (int)length, folders, word);
        if (is_program(text_string(path)))
            break;
    }
    return is_program(text_string(path));
}

/* Cray adds the compiler, as in libhdf5_gnu_123.so and libhdf5_parallel_intel.so. Its libraries
 * above HDF5 have their own word first, as in libhdf5_hl_parallel_gnu.so; Debian's have it last. */
static bool is_hdf5(const char *path)
{
    static const char *const builds[] = {"serial", "openmpi", "mpich", "debug",  "parallel", "gnu",
                                         "cray",   "intel",   "aocc",  "nvidia", "amd",      "pgi"};
    const char *name = path_base(path);

    if (!string_starts(name, "libhdf5"))
        return false;
    for (name += strlen("libhdf5"); *name == '_';) {
        size_t length = strcspn(++name, "_.-");
        bool is_build = isdigit((unsigned char)*name);
        for (size_t i = 0; i < LENGTH(builds); i++)
            is_build |= length == strlen(builds[i]) && string_starts(name, builds[i]);
        if (!is_build)
            return false;
        name += length;
    }
    return *name == '-' || string_starts(name, ".so");
}

/* A line is "name => /path (address)" or "name => not found". */
static void add_library(struct hdf5_search *search, char *line)
{
    char *path = strchr(line, '/'), *end = strrchr(line, '('),
         *absence = strstr(line, " => not found");

    if (absence) {
        *absence = '\0';
        line += strspn(line, " \t");
        if (is_hdf5(line) && !search->missing.length)
            text_add(&search->missing, line);
        return;
    }
    if (!path || !end || end <= path + 1 || search->count == MOST_COPIES)
        return;
    end[-1] = '\0';
    for (size_t i = 0; i < search->count; i++)
        if (strcmp(text_string(&search->libraries[i]), path) == 0)
            return;
    if (is_hdf5(path))
        text_add(&search->libraries[search->count++], path);
}

static void list_libraries(struct hdf5_search *search, char *program)
{
    int channel[2];
    pid_t child = pipe2(channel, O_CLOEXEC) == 0 ? fork() : -1;

    if (child < 0)
        refuse("cannot start a process");
    if (child == 0) {
        dup2(channel[1], STDOUT_FILENO);
        unsetenv("HDF5_VOL_CONNECTOR");
        if (!search->is_python)
            setenv("LD_TRACE_LOADED_OBJECTS", "1", 1);
        execv(program,
              (char *[]){program, search->is_python ? "-c" : NULL, (char *)python_probe, NULL});
        _exit(EXIT_FAILURE);
    }
    close(channel[1]);
    FILE *output = must(fdopen(channel[0], "r"));
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, output) >= 0;)
        add_library(search, line);
    free(line);
    fclose(output);
    waitpid(child, NULL, 0);
}

/* Only a program with a loader, and without special rights, lists its libraries instead of running.
 */
static bool has_loader(const char *bytes, const struct stat *status)
{
    const ElfW(Ehdr) *header = (const void *)bytes;
    size_t size = (size_t)status->st_size;

    if (size < sizeof *header || memcmp(bytes, ELFMAG, SELFMAG) != 0 ||
        status->st_mode & (S_ISUID | S_ISGID) || header->e_phoff > size ||
        header->e_phnum > (size - header->e_phoff) / sizeof(ElfW(Phdr)))
        return false;
    for (size_t i = 0; i < header->e_phnum; i++)
        if (((const ElfW(Phdr) *)(bytes + header->e_phoff))[i].p_type == PT_INTERP)
            return true;
    return false;
}

static void examine_interpreter(struct hdf5_search *search, const char *bytes, size_t size)
{
    char line[256];

    snprintf(line, sizeof line, "%.*s", (int)smaller(size, sizeof line - 1), bytes);
    line[strcspn(line, "\n")] = '\0';
    for (char *rest = line + strlen("#!"), *word;
         !search->is_python && (word = strsep(&rest, " \t"));)
        if (string_starts(path_base(word), "python"))
            find_hdf5(search, word);
}

/* Every libhdf5 has this text before its number. A program that prints it has a format there. */
static bool holds_hdf5(const char *bytes, size_t size)
{
    static const char mark[] = "HDF5 library version: ";
    const char *end = bytes + size;

    for (const char *at = bytes; (at = memmem(at, (size_t)(end - at), mark, sizeof mark - 1));) {
        at += sizeof mark - 1;
        if (at < end && isdigit((unsigned char)*at))
            return true;
    }
    return false;
}

static void examine_file(struct hdf5_search *search, char *path)
{
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const char *bytes =
        descriptor >= 0 && fstat(descriptor, &status) == 0
            ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
            : MAP_FAILED;

    if (descriptor >= 0)
        close(descriptor);
    if (bytes == MAP_FAILED)
        return;
    size_t size = (size_t)status.st_size;
    if (size > 2 && memcmp(bytes, "#!", 2) == 0) {
        examine_interpreter(search, bytes, size);
    } else {
        if (has_loader(bytes, &status))
            list_libraries(search, path);
        search->is_static = !search->count && holds_hdf5(bytes, size);
    }
    munmap((void *)bytes, size);
}

void find_hdf5(struct hdf5_search *search, const char *word)
{
    struct text path = {0};

    if (find_program(&path, word)) {
        search->found = true;
        search->is_python = string_starts(path_base(word), "python");
        text_clear(&search->program);
        text_add(&search->program, path.data);
        if (search->is_python)
            list_libraries(search, path.data);
        else
            examine_file(search, path.data);
    }
    text_free(&path);
}

void find_hdf5_in_command(struct hdf5_search *search, char **command)
{
    char *usual[] = {"python3", "python", "h5dump", NULL};

    for (char **word = command ? command : usual;
         *word && !search->count && !search->is_static && !search->missing.length &&
         (!command || !search->is_python);
         word++)
        find_hdf5(search, *word);
}
