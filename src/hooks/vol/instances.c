#include "hooks/vol/instances.h"

#include "base/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LARGEST_LIBRARY = 1 << 28,
    MEMORY_FILE_CLOSES_ON_EXEC = 1 /* MFD_CLOEXEC, which an old glibc lacks */
};

const struct instance *instance_at(unsigned index)
{
    return index == sibling_index ? &own_instance : siblings->members[index].instance;
}

const struct instance *instance_hosting(const void *address)
{
    for (unsigned i = 0; i < siblings_count(); i++) {
        const struct instance *instance = instance_at(i);
        if (instance && module_contains(&instance->host->module, address))
            return instance;
    }
    return NULL;
}

static bool has_at(const struct text *file, size_t offset, uintptr_t loaded, size_t size)
{
    return offset + size <= file->length &&
           // NOLINTNEXTLINE(performance-no-int-to-ptr)
           memcmp(file->data + offset, (const void *)loaded, size) == 0;
}

/* How much of the file the loader needs, which leaves the debug information out. 0 if its layout or
 * build id is no longer that of the module. */
static size_t loaded_length(const struct module *own, const struct text *file)
{
    size_t length = 0;

    if (!has_at(file, 0, own->start, sizeof(ElfW(Ehdr))) ||
        !has_at(file, (uintptr_t)own->segments - own->start, (uintptr_t)own->segments,
                own->segment_count * sizeof *own->segments))
        return 0;
    for (size_t i = 0; i < own->segment_count; i++) {
        const ElfW(Phdr) *segment = &own->segments[i];
        if (segment->p_type == PT_NOTE &&
            !has_at(file, segment->p_offset, own->bias + segment->p_vaddr, segment->p_filesz))
            return 0;
        length = larger(length, segment->p_offset + segment->p_filesz);
    }
    return length <= file->length ? length : 0;
}

/* The loader takes a name that it knows for the library that it has, and descriptors' numbers are
 * used again, so each instance spells the path differently. A debugger would take /proc/self for
 * its own. */
static void *open_descriptor(int descriptor, unsigned index, struct text *why)
{
    char process[32] = "";
    struct text path = {0};
    bool is_known = readlink("/proc/self", process, sizeof process - 1) > 0;

    text_format(&path, "/proc/%s/fd/", is_known ? process : "self");
    while (index--)
        text_add(&path, "./");
    text_format(&path, "%d", descriptor);
    void *library = path.failed ? NULL : dlopen(path.data, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        text_add(why, path.failed ? strerror(ENOMEM) : dlerror());
    text_free(&path);
    return library;
}

static void *open_copy(const struct module *own, unsigned index, struct text *why)
{
    struct text file = {0};
    void *library = NULL;
    int error = file_read(own->path, LARGEST_LIBRARY, &file), descriptor = -1;
    size_t length = error ? 0 : loaded_length(own, &file);

    if (length) {
        descriptor = (int)syscall(SYS_memfd_create, "libh5san", MEMORY_FILE_CLOSES_ON_EXEC);
        error = descriptor < 0 ? errno : write_quietly(descriptor, file.data, length, 0);
    }
    if (error)
        text_format(why, "copying %s into memory failed (%s)", own->path, strerror(error));
    else if (!length)
        text_format(why, "%s has been replaced since it was loaded", own->path);
    else
        library = open_descriptor(descriptor, index, why);
    if (descriptor >= 0)
        close(descriptor);
    text_free(&file);
    return library;
}

static void publish(unsigned index, const struct module *own, uintptr_t shift)
{
    struct sibling *member = &siblings->members[index];

    member->start = own->start + shift;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const struct instance *instance = (const void *)((uintptr_t)&own_instance + shift);
    instance->join(siblings, index);
    member->instance = instance;
}

const struct instance *instance_load(struct text *why)
{
    unsigned index = ++siblings->further;
    struct module own;
    struct link_map *copy;

    if (index >= MOST_HDF5S) {
        text_format(why, "there is room for %d", MOST_HDF5S);
        return NULL;
    }
    void *library = module_at(&own_instance, &own) ? open_copy(&own, index, why) : NULL;
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &copy) != 0)
        return NULL;
    publish(sibling_index, &own, 0);
    publish(index, &own, copy->l_addr - own.bias);
    return instance_at(index);
}
