#include "base/plugin_path.h"

#include <string.h>

static bool ends_with(const char *entry, size_t length, const char *suffix)
{
    return length >= strlen(suffix) &&
           memcmp(entry + length - strlen(suffix), suffix, strlen(suffix)) == 0;
}

bool plugin_path_of_user(const char *value, char *out)
{
    size_t used = 0, before_ours = 0;

    for (const char *entry = value; entry;) {
        size_t length = strcspn(entry, ":");
        if (ends_with(entry, length, OWN_PLUGIN_FOLDER)) {
            before_ours = used;
        } else if (ends_with(entry, length, END_OF_DEFAULTS)) {
            used = before_ours;
        } else {
            memcpy(out + used, entry, length);
            used += length;
            out[used++] = ':';
        }
        entry = entry[length] ? entry + length + 1 : NULL;
    }
    out[used ? used - 1 : 0] = '\0';
    return used != 0;
}

/* No call tells the folders, and packagers move them, but they are the one constant that is an
 * absolute path, mentions plugins and is not a source file. A run path would come before it. */
static void search_segment(const char *start, const char *end, const char **found)
{
    static const char word[] = "lugin";

    for (const char *at = start; (at = memmem(at, (size_t)(end - at), word, strlen(word)));) {
        const char *string = at;
        while (string > start && (unsigned char)string[-1] >= ' ')
            string--;
        while (at < end && (unsigned char)*at >= ' ')
            at++;
        if (*string == '/' && at < end && !*at && at[-2] != '.')
            *found = string;
    }
}

struct search {
    const char *address, *found;
};

static int search_module(struct dl_phdr_info *module, size_t size, void *data)
{
    struct search *search = data;
    const ElfW(Phdr) *first = module->dlpi_phdr, *last = first + module->dlpi_phnum;
    bool holds = false;

    (void)size;
    for (const ElfW(Phdr) *segment = first; segment < last; segment++)
        holds |=
            segment->p_type == PT_LOAD &&
            (ElfW(Addr))search->address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz;
    for (const ElfW(Phdr) *segment = last; holds && !search->found && segment-- > first;) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const char *start = (const char *)(module->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
            search_segment(start, start + segment->p_filesz, &search->found);
    }
    return holds;
}

const char *plugin_path_built_in(const void *address)
{
    struct search search = {address, NULL};

    dl_iterate_phdr(search_module, &search);
    return search.found;
}
