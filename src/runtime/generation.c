#include "runtime/generation.h"

#include <errno.h>

uint32_t first_generation;

uint32_t next_record_id(void)
{
    static uint32_t last;

    return ++last;
}

COLD static void record_site(struct site *site)
{
    const struct location *location = &site->location;
    struct text *line = record_line("site");

    line_number(line, "id", site->id = next_record_id());
    line_string(line, "api", site->api);
    line_string(line, "module", location->module);
    line_string(line, "build", location->build);
    line_number(line, "offset", location->offset);
    line_string(line, "file", location->file);
    line_number(line, "line", location->line);
    line_string(line, "function", location->function);
    record_commit_urgent(0);
}

uint32_t site_recorded(struct site *site)
{
    if (!site)
        return 0;
    if (needs_recording(&site->generation))
        record_site(site);
    return site->id;
}

void out_of_memory(void)
{
    record_shortfall("cannot keep track of everything", ENOMEM);
}
