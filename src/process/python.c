#include "process/python.h"

#include "base/system.h"
#include "base/table.h"
#include "process/traceback.h"

#include <dlfcn.h>
#include <unistd.h>

enum {
    NONE = -1,
    LONGEST_SAMPLE = 128,
    RECENT_FILES = 256,
    /* In every object, type and string since long before 3.9. Without the GIL, an object's header
     * is longer, and these all lie further on. */
    LONGER_HEADER = 16,
    OBJECT_TYPE = 8,
    TYPE_BASIC_SIZE = 32,
    TYPE_MEMBERS = 240,
    STRING_LENGTH = 16,
    STRING_HASH = 24,
    STRING_STATE = 32,
    BYTES_LENGTH = 16,
    BYTES_DATA = 32,
    /* In the frame objects of 3.9 and 3.10. */
    INSTRUCTION_IN_3_9 = 104,
    INSTRUCTION_IN_3_10 = 96,
    /* In 3.12, the frame through which C enters the interpreter has code, and is known by this. */
    OWNER_IN_3_12 = 70,
    OWNED_BY_C = 3,
    /* In _Py_DebugOffsets, with which _PyRuntime begins since 3.13. What follows this flag moves
     * with each release, so it cannot describe an unknown one. */
    IS_FREE_THREADED = 16
};

static const struct layout {
    int minor;
    int thread_to_frame, via; /* `via` is a second step, through a _PyCFrame */
    int code, previous, instruction;
    int ascii_text, other_text;
} layouts[] = {
    {9, 24, NONE, 32, 24, INSTRUCTION_IN_3_9, 48, 72},
    {10, 24, NONE, 32, 24, INSTRUCTION_IN_3_10, 48, 72},
    {11, 56, 8, 32, 48, 56, 48, 72},
    {12, 56, 0, 0, 8, 56, 40, 56},
    {13, 72, NONE, 0, 8, 56, 40, 56},
    {14, 72, NONE, 0, 8, 56, 40, 56},
    {15, 72, NONE, 0, 8, 56, 40, 56},
};

/* Packages that hold no call site. Stored suppressions and fingerprints depend on this list. */
static const char *const libraries[] = {"h5py",     "netCDF4", "xarray", "pandas", "tables",
                                        "h5netcdf", "numpy",   "dask",   "mpi4py", "h5san"};

struct known_file {
    struct entry entry;
    bool is_passed_over;
    bool is_installed; /* its functions are not compiled again and again */
};

static struct {
    bool tried, present;
    const struct layout *layout;
    const char *version, *code_type;
    ptrdiff_t shift; /* LONGER_HEADER or 0 */
    int state_shift; /* the bits before a string's width, in its state */
    ptrdiff_t file_at, name_at, first_line_at, lines_at;
    const char *(*this_thread)(void);
    int (*is_initialized)(void);
    int (*offset_of)(const void *frame); /* set only where each thread has its own bytecode */
    int (*line_of)(const void *code, int offset);
    int (*span_of)(const void *code, int offset, int *line, int *column, int *end_line,
                   int *end_column);
    struct entry *files;
    const struct known_file *recent_files[RECENT_FILES];
} python;

static const char *pointer_at(const char *base, ptrdiff_t offset)
{
    const char *pointer;

    memcpy(&pointer, base + offset, sizeof pointer);
    return pointer;
}

static int64_t size_at(const char *base, ptrdiff_t offset)
{
    int64_t size;

    memcpy(&size, base + offset, sizeof size);
    return size;
}

static int int_at(const char *base, ptrdiff_t offset)
{
    int number;

    memcpy(&number, base + offset, sizeof number);
    return number;
}

/* The code type lists its own members, with their offsets. */
static ptrdiff_t member_offset(const char *name)
{
    const struct {
        const char *name;
        int type;
        ptrdiff_t offset;
        int flags;
        const char *help;
    } *member = (const void *)pointer_at(python.code_type, python.shift + TYPE_MEMBERS);

    while (member && member->name && strcmp(member->name, name) != 0)
        member++;
    return member && member->name ? member->offset : 0;
}

COLD static void look_for_python(void)
{
    const char *(*get_version)(void);
    const char *runtime = dlsym(RTLD_DEFAULT, "_PyRuntime");

    python.tried = true;
    python.present = address_load(RTLD_DEFAULT, "Py_GetVersion", &get_version) &&
                     address_load(RTLD_DEFAULT, "Py_IsInitialized", &python.is_initialized);
    python.version = python.present ? get_version() : NULL;
    if (!python.present || sizeof(void *) != 8 ||
        !address_load(RTLD_DEFAULT, "PyCode_Type", &python.code_type) ||
        !address_load(RTLD_DEFAULT, "PyGILState_GetThisThreadState", &python.this_thread) ||
        !address_load(RTLD_DEFAULT, "PyCode_Addr2Line", &python.line_of))
        return;
    /* Builds that trace references have other object headers. */
    if (!string_starts(python.version, "3.") || dlsym(RTLD_DEFAULT, "_Py_PrintReferences"))
        return;
    long minor = strtol(python.version + 2, NULL, 10);
    if (minor >= 13 && !runtime)
        return;
    python.shift = minor >= 13 && size_at(runtime, IS_FREE_THREADED) ? LONGER_HEADER : 0;
    python.state_shift = python.shift && minor >= 14 ? 8 : 2;
    if (python.shift &&
        (!address_load(RTLD_DEFAULT, "PyUnstable_InterpreterFrame_GetLasti", &python.offset_of) ||
         !address_load(RTLD_DEFAULT, "PyCode_Addr2Location", &python.span_of)))
        return;
    for (size_t i = 0; i < LENGTH(layouts); i++)
        if (layouts[i].minor == minor)
            python.layout = &layouts[i];
    if (!python.layout)
        return;
    python.file_at = member_offset("co_filename");
    python.name_at = member_offset("co_name");
    python.first_line_at = member_offset("co_firstlineno");
    python.lines_at = member_offset(python.layout->minor == 9 ? "co_lnotab" : "co_linetable");
    if (!python.file_at || !python.name_at || !python.first_line_at || !python.lines_at)
        python.layout = NULL;
}

/* A thread's state begins with its links to the previous one and the next. */
bool python_has_one_thread(void)
{
    const char *thread = python_is_present() && python.layout && python.is_initialized()
                             ? python.this_thread()
                             : NULL;

    return thread && !pointer_at(thread, 0) && !pointer_at(thread, sizeof(void *));
}

bool python_is_present(void)
{
    if (!python.tried)
        look_for_python();
    return python.present;
}

const char *python_unknown_version(void)
{
    return python_is_present() && !python.layout ? python.version : NULL;
}

bool python_is_in(const struct module *module)
{
    return python_is_present() && (uintptr_t)python.is_initialized >= module->start &&
           (uintptr_t)python.is_initialized < module->end;
}

static void add_code_point(struct text *out, uint32_t code)
{
    char bytes[4];
    size_t length = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    /* Python keeps a file name's undecodable bytes as these surrogates. */
    if (length == 1 || (code >= 0xdc80 && code <= 0xdcff)) {
        text_append(out, &(char){(char)code}, 1);
        return;
    }
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(0xff00U >> length | code);
    text_append(out, bytes, length);
}

struct characters {
    const char *data;
    size_t count, width;
};

static inline struct characters characters_of(const char *string)
{
    string += python.shift;
    unsigned state = (unsigned)int_at(string, STRING_STATE) >> python.state_shift;
    unsigned width = state & 7;
    bool compact = state >> 3 & 1, ascii = state >> 4 & 1;

    if (!compact || width > sizeof(uint32_t))
        return (struct characters){string};
    return (struct characters){string +
                                   (ascii ? python.layout->ascii_text : python.layout->other_text),
                               (size_t)size_at(string, STRING_LENGTH), width};
}

/* PyUnicode_AsUTF8 may allocate, which needs the GIL. */
static char *string_from(const char *object)
{
    struct text text = {0};
    struct characters characters = characters_of(object);

    for (size_t i = 0; i < characters.count; i++) {
        uint32_t code = 0;
        memcpy(&code, characters.data + i * characters.width, characters.width);
        add_code_point(&text, code);
    }
    return text_take(&text);
}

/* Python reuses the addresses of freed objects at once, so only contents tell strings apart. */
static inline uint64_t string_key(uint64_t key, const char *object)
{
    int64_t hash = size_at(object, python.shift + STRING_HASH);

    if (hash != NONE)
        return hash_fold(key, (uint64_t)hash);
    struct characters characters = characters_of(object);
    return hash_quickly(key, characters.data, characters.count * characters.width);
}

/* A notebook compiles each statement of a cell on its own, and those may differ in nothing but
 * their line tables. */
static uint64_t lines_key(uint64_t key, const char *code)
{
    const char *table = pointer_at(code, python.lines_at) + python.shift;
    size_t length = (size_t)size_at(table, BYTES_LENGTH);

    return hash_quickly(key + length, table + BYTES_DATA, smaller(length, LONGEST_SAMPLE));
}

/* A folder of that name counts only if it is the package: users have environments called xarray,
 * and packages of their own called tables. */
static bool is_in_package(const char *path, const char *name)
{
    struct text folder = {0}, marker = {0};
    bool found = false;

    text_format(&folder, "/%s/", name);
    for (const char *at = path; !found && folder.length && (at = strstr(at, folder.data)); at++) {
        text_clear(&marker);
        text_format(&marker, "%.*s/%s/%s.py", (int)(at - path), path, name,
                    strcmp(name, "tables") == 0 ? "earray" : "__init__");
        found = !strstr(at, "/tests/") && access(text_string(&marker), F_OK) == 0;
    }
    text_free(&marker);
    text_free(&folder);
    return found;
}

static bool is_passed_over(const char *path)
{
    bool found = string_starts(path, "<frozen ") || string_starts(path, "<__array_function__") ||
                 ((strstr(path, "/lib/python3.") || strstr(path, "/lib64/python3.")) &&
                  !strstr(path, "-packages/"));

    for (size_t i = 0; !found && i < LENGTH(libraries); i++)
        found = is_in_package(path, libraries[i]);
    return found;
}

ASIDE static const struct known_file *file_look_up(uint64_t key, const char *file)
{
    static const struct known_file unknown;
    struct known_file *known = table_find(python.files, key);
    char *path = known ? NULL : string_from(file);

    if (path && (known = table_add(&python.files, key, sizeof *known))) {
        known->is_passed_over = is_passed_over(path);
        known->is_installed = known->is_passed_over || strstr(path, "-packages/");
    }
    free(path);
    return known ? known : &unknown;
}

static const struct known_file *file_of(const char *code)
{
    const char *file = pointer_at(code, python.file_at);
    uint64_t key = string_key(0, file);
    const struct known_file **known = &python.recent_files[key % RECENT_FILES];

    if (RARELY(!*known || (*known)->entry.key != key))
        *known = file_look_up(key, file);
    return *known;
}

static int instruction_offset(const char *frame, const char *code)
{
    const struct layout *layout = python.layout;

    if (RARELY(python.offset_of))
        return python.offset_of(frame);
    if (layout->minor <= 10)
        return int_at(frame, layout->instruction) * (layout->minor == 10 ? 2 : 1);
    return (int)(pointer_at(frame, layout->instruction) - code -
                 size_at(python.code_type, TYPE_BASIC_SIZE));
}

/* Without the GIL, PyCode_Addr2Line may lock the code, which a thread that has left Python must
 * not do. */
static int line_at(const char *code, int offset)
{
    int line = 0, unused;

    if (!python.span_of)
        return python.line_of(code, offset);
    if (size_at(pointer_at(code, python.lines_at), python.shift + BYTES_LENGTH))
        python.span_of(code, offset, &line, &unused, &unused, &unused);
    return line;
}

/* The low bits of the pointer are tags. Frames that the interpreter makes for itself have no code
 * or, beneath a specialised call of __init__, code that begins on no line and is its own file. */
static const char *code_of(const char *frame)
{
    if (python.layout->minor == 12 && frame[OWNER_IN_3_12] == OWNED_BY_C)
        return NULL;
    const char *code = pointer_at(frame, python.layout->code);
    code -= (uintptr_t)code & 3;
    if (!code || pointer_at(code, python.shift + OBJECT_TYPE) != python.code_type)
        return NULL;
    return int_at(code, python.first_line_at) ||
                   pointer_at(code, python.file_at) != pointer_at(code, python.name_at)
               ? code
               : NULL;
}

static const char *innermost_frame(void)
{
    const char *thread = python_is_present() && python.layout && python.is_initialized()
                             ? python.this_thread()
                             : NULL;
    const char *frame = thread ? pointer_at(thread, python.layout->thread_to_frame) : NULL;

    return frame && python.layout->via != NONE ? pointer_at(frame, python.layout->via) : frame;
}

static struct python_place place_of(const char *frame, const char *code)
{
    const struct known_file *file = file_of(code);
    int offset = instruction_offset(frame, code);
    uint64_t key = hash_fold(file->entry.key ^ (uintptr_t)code,
                             (uint64_t)offset << 32 | (unsigned)int_at(code, python.first_line_at));

    if (!file->is_installed)
        key = string_key(lines_key(key, code), pointer_at(code, python.name_at));
    return (struct python_place){code, offset, file->is_passed_over, key};
}

ASIDE STRAIGHT static const struct python_stack *stack_from(const char *frame)
{
    static struct python_stack stack;
    uint64_t key = 0;
    size_t depth = 0;

    for (; frame && depth < MOST_PYTHON_FRAMES;
         frame = pointer_at(frame, python.layout->previous)) {
        const char *code = code_of(frame);
        if (code) {
            stack.places[depth] = place_of(frame, code);
            key = hash_fold(key, stack.places[depth++].key);
        }
    }
    stack.key = key;
    stack.depth = depth;
    return depth ? &stack : NULL;
}

const struct python_stack *python_stack(void)
{
    const char *frame = innermost_frame();

    return frame ? stack_from(frame) : NULL;
}

uint64_t python_failure_place(bool *in_library)
{
    uint32_t innermost = 0, users = 0;

    for (const char *frame = innermost_frame(); frame && !users;
         frame = pointer_at(frame, python.layout->previous)) {
        const char *code = code_of(frame);
        char *file = code ? string_from(pointer_at(code, python.file_at)) : NULL;
        if (!file)
            continue;
        uint32_t line = traceback_place(file, line_at(code, instruction_offset(frame, code)));
        innermost = innermost ? innermost : line;
        if (file_of(code)->is_passed_over)
            *in_library |= strstr(file, "-packages/") && !strstr(file, "/h5py/");
        else
            users = line;
        free(file);
    }
    return (uint64_t)(users ? users : innermost) << 32 | innermost;
}

void python_locate(const struct python_place *place, struct location *location)
{
    char *file = string_from(pointer_at(place->code, python.file_at));
    int line = line_at(place->code, place->offset);
    struct text path = {0};

    if (file && file[0] != '<' && file[0] != '/') {
        path_absolute(&path, file);
        free(file);
        file = text_take(&path);
    }
    *location = (struct location){.file = file,
                                  .line = line > 0 ? (unsigned)line : 0,
                                  .function = string_from(pointer_at(place->code, python.name_at)),
                                  .resolved = true};
}
