/* The services that a registered connector offers. What is not about one dataset or access list is
 * asked of every instance. */
#include "hooks/vol/connector.h"

#include "hooks/vol/instances.h"

/* Steps through the loaded instances; `index` starts at 0. */
static const struct services *next(unsigned *index)
{
    while (*index < siblings_count()) {
        const struct instance *instance = instance_at((*index)++);
        if (instance)
            return instance->services;
    }
    return NULL;
}

static const void *configure(const char *options)
{
    return own_services.configure(options);
}

static int last_transfer(hid_t dataset, h5san_transfer_t *transfer)
{
    return own_services.last_transfer(dataset, transfer);
}

static herr_t totals(hid_t dataset, h5san_totals_t *sums)
{
    return own_services.totals(dataset, sums);
}

static int64_t finding_count(const char *check, h5san_severity_t at_least)
{
    int64_t sum = 0;
    unsigned index = 0;

    for (const struct services *each; sum >= 0 && (each = next(&index));)
        sum += each->finding_count(check, at_least);
    return sum;
}

static herr_t set_callback(h5san_callback_t callback, void *context)
{
    unsigned index = 0;

    for (const struct services *each; (each = next(&index));)
        each->set_callback(callback, context);
    return 0;
}

static void listen_to(struct listener *shared)
{
    unsigned index = 0;

    for (const struct services *each; (each = next(&index));)
        each->listen(shared);
}

/* The listener, the queue and the marks are shared. */
static void set_queueing(bool on)
{
    own_services.set_queueing(on);
}

static const char *take_queued(void)
{
    return own_services.take_queued();
}

static uint64_t mark(void)
{
    return own_services.mark();
}

static int leaks(uint64_t first_mark, uint64_t last_mark, bool report)
{
    int any = 0;
    unsigned index = 0;

    for (const struct services *each; (each = next(&index));)
        any |= each->leaks(first_mark, last_mark, report);
    return any;
}

const struct services all_services = {
    sizeof all_services, configure,   last_transfer, totals, finding_count, set_callback,
    set_queueing,        take_queued, mark,          leaks,  listen_to};
