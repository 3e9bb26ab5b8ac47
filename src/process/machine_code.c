#include "process/machine_code.h"

#include "base/hints.h"
#include "base/text.h"

#include <string.h>

/* Copies bytes that lie in one of the module's readable segments. */
static bool read_from(const struct module *module, uintptr_t address, void *bytes, size_t size)
{
    for (size_t i = 0; address && i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        uintptr_t offset = address - module->bias - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R && offset < segment->p_memsz &&
            size <= segment->p_memsz - offset)
            return memcpy(bytes, (const void *)address, size); // NOLINT(performance-no-int-to-ptr)
    }
    return false;
}

#if defined __x86_64__
/* Any four bytes that would reach a slot from an instruction other than a call or a jump count. */
__attribute__((no_sanitize_address)) void
machine_code_find_reads(const unsigned char *code, size_t size, const struct slot_search *search)
{
    uintptr_t table = search->table, low = search->low, span = search->span;

    for (size_t i = 2; i + sizeof(int32_t) <= size; i++) {
        int32_t distance;
        memcpy(&distance, code + i, sizeof distance);
        uintptr_t near = (uintptr_t)code + i + sizeof distance + (uintptr_t)distance;
        if (RARELY(near - low <= span) && (code[i - 1] & 0xc7) == 0x05 &&
            !(code[i - 2] == 0xff && (code[i - 1] == 0x15 || code[i - 1] == 0x25)))
            search->mark_read(search->data, near);
        /* The large code model has a movabs of the slot's distance from the table. */
        if (RARELY(table + (uintptr_t)distance - low <= span) && (code[i - 2] & 0xfe) == 0x48 &&
            (code[i - 1] & 0xf8) == 0xb8)
            search->mark_read(search->data, table + (uintptr_t)distance);
    }
}

/* Where the instruction at `address` points, if it is `opcode` and a distance; otherwise 0. */
static uintptr_t operand(const struct module *module, uintptr_t address, const char *opcode)
{
    size_t length = strlen(opcode);
    char code[16];
    int32_t distance;

    if (!read_from(module, address, code, length + sizeof distance) ||
        memcmp(code, opcode, length) != 0)
        return 0;
    memcpy(&distance, code + length, sizeof distance);
    return address + length + sizeof distance + (uintptr_t)distance;
}

static uintptr_t slot_called(const struct module *module, uintptr_t return_address)
{
    /* A stub's jump: plain, after endbr64, and after that with a bnd prefix. */
    static const char *const jumps[] = {"\xff\x25", "\xf3\x0f\x1e\xfa\xff\x25",
                                        "\xf3\x0f\x1e\xfa\xf2\xff\x25"};
    uintptr_t slot = operand(module, return_address - 6, "\xff\x15");
    uintptr_t stub = operand(module, return_address - 5, "\xe8");

    for (size_t i = 0; !slot && i < LENGTH(jumps); i++)
        slot = operand(module, stub, jumps[i]);
    return slot;
}
#elif defined __aarch64__
/* A call through a slot is `adrp xA, PAGE`, `ldr xB, [xA, OFFSET]` and `blr xB`, and taking the
 * address begins the same. The three may be far apart, as when the first two are moved out of a
 * loop. So the registers are followed along the branches, to see what becomes of them. */
enum {
    WORD = 4,
    PAGE = 4096,            /* adrp's, whatever the kernel's is */
    LOADS_REACH = 8 * PAGE, /* with -fpic, all offsets are from the table's first page */
    MOST_BLOCKS = 256,
    FARTHEST_SETTER = 32 * WORD,
    LONGEST_STUB = 6 * WORD,
    STUBS_REGISTER = 17,
    /* Sets of registers. */
    ARGUMENTS = 0xff,
    SCRATCH = 0x4007ffff /* these do not outlast a call */
};

#define IS(word, mask, value) (((word) & (mask)) == (value))
#define IS_PAGE(word) IS(word, 0x9f000000, 0x90000000)        /* adrp */
#define IS_LOAD(word) IS(word, 0xffc00000, 0xf9400000)        /* ldr x, [x, OFFSET] */
#define IS_NEAR_LOAD(word) IS(word, 0xff000000, 0x58000000)   /* ldr x, LABEL */
#define IS_MOVE(word) IS(word, 0xffe0ffe0, 0xaa0003e0)        /* mov x, x */
#define IS_JUMP(word) IS(word, 0xfc000000, 0x14000000)        /* b */
#define IS_CALL(word) IS(word, 0xfc000000, 0x94000000)        /* bl */
#define IS_CONDITIONAL(word) IS(word, 0xff000000, 0x54000000) /* b.eq and the like */
#define IS_TEST(word) IS(word, 0x7c000000, 0x34000000)        /* cbz, cbnz, tbz, tbnz */
#define IS_INDIRECT(word) IS(word, 0xfe000000, 0xd6000000)    /* br, blr, ret */
#define HAS_BIT(word, bit) ((word) >> (bit)&1)
/* The register that is named from that bit on, as a set. */
#define NAMED(word, bit) (UINT32_C(1) << ((word) >> (bit)&31))

static uintptr_t signed_field(uint32_t word, unsigned first, unsigned bits)
{
    return (uintptr_t)((int32_t)(word << (32 - first - bits)) >> (32 - bits));
}

static uintptr_t page_of(uint32_t word, uintptr_t address)
{
    return (address / PAGE + (signed_field(word, 5, 19) << 2 | (word >> 29 & 3))) * PAGE;
}

static uintptr_t offset_of(uint32_t load)
{
    return (load >> 10 & 0xfff) * sizeof(void *);
}

/* Sets of general registers. In doubt one is read, and is not written. */
struct effect {
    uint32_t reads, writes, stores;
};

static struct effect effect_of_access(uint32_t word)
{
    bool is_pair = IS(word, 0x38000000, 0x28000000), is_single = IS(word, 0x38000000, 0x38000000);
    bool is_indexed = is_single && !HAS_BIT(word, 24) && HAS_BIT(word, 21);
    uint32_t data = HAS_BIT(word, 26) ? 0 : NAMED(word, 0) | (is_pair ? NAMED(word, 10) : 0);
    uint32_t address = NAMED(word, 5) | (is_indexed ? NAMED(word, 16) : 0);

    if (IS(word, 0x3b000000, 0x18000000)) /* from a label */
        return (struct effect){0, IS_NEAR_LOAD(word) ? data : 0};
    if ((is_pair || is_single) && HAS_BIT(word, 22))
        return (struct effect){address, data};
    return (struct effect){address | data, 0, data};
}

static struct effect effect_of(uint32_t word)
{
    uint32_t result = NAMED(word, 0), first = NAMED(word, 5), second = NAMED(word, 16);

    if (IS(word, 0x1f000000, 0x10000000) || IS(word, 0x1f800000, 0x12800000)) /* a constant */
        return (struct effect){0, result};
    if (IS(word, 0x1c000000, 0x10000000)) /* arithmetic with one */
        return (struct effect){first | (IS(word, 0x1f800000, 0x13800000) ? second : 0), result};
    if (IS(word, 0x1c000000, 0x14000000)) /* branches and hints */
        return (struct effect){IS_TEST(word) ? result : 0};
    if (IS(word, 0x0a000000, 0x08000000))
        return effect_of_access(word);
    if (IS(word, 0x0e000000, 0x0e000000)) /* vectors and reals: only fmov, dup and ins take one */
        return (struct effect){
            IS(word, 0x7f37fc00, 0x1e270000) || IS(word, 0xbfe0ec00, 0x0e000c00) ? first : 0};
    if (IS(word, 0x1fe00000, 0x1a400000) || !IS(word, 0x0e000000, 0x0a000000)) /* ccmp; SVE */
        return (struct effect){first | second};
    return (struct effect){
        first | second | (IS(word, 0x1f000000, 0x1b000000) ? NAMED(word, 10) : 0), result};
}

/* Follows the registers that hold a page's address, or else a function's. */
struct trail {
    const unsigned char *code;
    size_t size;
    const struct slot_search *search;
    uintptr_t page;
    size_t count;
    struct block {
        size_t at;
        uint32_t held;
    } blocks[MOST_BLOCKS];
};

/* Too large for a small stack. */
static struct trail page_trail, function_trail;

__attribute__((no_sanitize_address)) static uint32_t word_in(const unsigned char *code)
{
    return *(const uint32_t *)(const void *)code;
}

static bool add_block(struct trail *trail, size_t at, uint32_t held)
{
    for (size_t i = 0; i < trail->count; i++)
        if (trail->blocks[i].at == at && !(held & ~trail->blocks[i].held))
            return true;
    if (trail->count == MOST_BLOCKS)
        return false;
    trail->blocks[trail->count++] = (struct block){at, held};
    return true;
}

static void judge_load(size_t at, uintptr_t slot);

static bool follow_block(struct trail *trail, size_t at, uint32_t held)
{
    for (; held; at += WORD) {
        if (at > trail->size - WORD)
            return false;
        uint32_t word = word_in(trail->code + at);
        struct effect effect = effect_of(word);
        if (IS_MOVE(word) && held & NAMED(word, 16)) {
            held |= NAMED(word, 0);
        } else if (IS_CALL(word) || IS_INDIRECT(word)) {
            bool is_callee = IS_INDIRECT(word) && held & NAMED(word, 5);
            if (!trail->page && !is_callee && held & ARGUMENTS)
                return false;
            held &= ~(uint32_t)SCRATCH;
            /* A function restores the others before it leaves, so this is a switch's jump. */
            if (IS_INDIRECT(word) && !HAS_BIT(word, 21))
                return !held;
        } else if (held & (trail->page ? effect.stores : effect.reads)) {
            return false;
        } else if (IS_JUMP(word)) {
            return add_block(trail, at + signed_field(word, 0, 26) * WORD, held);
        } else if (IS_CONDITIONAL(word) || IS_TEST(word)) {
            size_t distance = signed_field(word, 5, HAS_BIT(word, 25) ? 14 : 19) * WORD;
            return add_block(trail, at + WORD, held) && add_block(trail, at + distance, held);
        } else {
            if (IS_LOAD(word) && held & NAMED(word, 5))
                judge_load(at, trail->page + offset_of(word));
            held &= ~effect.writes;
        }
    }
    return true;
}

/* Follows the result of the instruction at `at`. False if it is lost from sight, or is a function's
 * address that serves for more than calls. */
static bool follow(struct trail *trail, size_t at)
{
    trail->count = 0;
    add_block(trail, at + WORD, NAMED(word_in(trail->code + at), 0));
    for (size_t i = 0; i < trail->count; i++)
        if (!follow_block(trail, trail->blocks[i].at, trail->blocks[i].held))
            return false;
    return true;
}

static void judge_load(size_t at, uintptr_t slot)
{
    const struct slot_search *search = function_trail.search;

    if (slot - search->low <= search->span && !follow(&function_trail, at))
        search->mark_read(search->data, slot);
}

void machine_code_find_reads(const unsigned char *code, size_t size,
                             const struct slot_search *search)
{
    page_trail.code = function_trail.code = code;
    page_trail.size = function_trail.size = size;
    function_trail.search = search;
    for (size_t at = 0; at + WORD <= size; at += WORD) {
        uint32_t word = word_in(code + at);
        uintptr_t page = page_trail.page = page_of(word, (uintptr_t)code + at);
        if (IS_NEAR_LOAD(word))
            judge_load(at, (uintptr_t)code + at + signed_field(word, 5, 19) * WORD);
        if (IS_PAGE(word) && page + LOADS_REACH > search->low &&
            page <= search->low + search->span && !follow(&page_trail, at))
            for (uintptr_t slot = page; slot < page + LOADS_REACH; slot += sizeof(void *))
                search->mark_read(search->data, slot);
    }
}

/* 0, which is no instruction, outside the module. */
static uint32_t word_at(const struct module *module, uintptr_t address)
{
    uint32_t word = 0;

    read_from(module, address, &word, sizeof word);
    return word;
}

/* The nearest earlier instruction that sets the operand of the one at `address`, or 0. */
static uintptr_t setter_of(const struct module *module, uintptr_t address)
{
    uint32_t operand = NAMED(word_at(module, address), 5);

    for (uintptr_t at = address - WORD; at > address - FARTHEST_SETTER; at -= WORD)
        if (effect_of(word_at(module, at)).writes & operand)
            return at;
    return 0;
}

static uintptr_t slot_of_jump(const struct module *module, uintptr_t jump)
{
    uintptr_t loading = setter_of(module, jump), paging = setter_of(module, loading);
    uint32_t load = word_at(module, loading), page = word_at(module, paging);

    return IS_LOAD(load) && IS_PAGE(page) ? page_of(page, paging) + offset_of(load) : 0;
}

/* A stub may begin with `bti c`, and may authenticate before it jumps. */
static uintptr_t slot_called(const struct module *module, uintptr_t return_address)
{
    uintptr_t call = return_address - WORD;
    uint32_t word = word_at(module, call);
    uintptr_t stub = call + signed_field(word, 0, 26) * WORD;

    if (IS_INDIRECT(word))
        return slot_of_jump(module, call);
    for (uintptr_t at = stub; IS_CALL(word) && at < stub + LONGEST_STUB; at += WORD)
        if (IS_INDIRECT(word_at(module, at)) &&
            HAS_BIT(NAMED(word_at(module, at), 5), STUBS_REGISTER))
            return slot_of_jump(module, at);
    return 0;
}
#else
static uintptr_t slot_called(const struct module *module, uintptr_t return_address)
{
    (void)module, (void)return_address;
    return 0;
}
#endif

const void *machine_code_callee(const void *return_address)
{
    struct module module;
    const void *callee;

    if (!module_at(return_address, &module))
        return NULL;
    uintptr_t slot = slot_called(&module, (uintptr_t)return_address);
    return read_from(&module, slot, &callee, sizeof callee) ? callee : NULL;
}
