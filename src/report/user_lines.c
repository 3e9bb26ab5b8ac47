#include "report/user_lines.h"

enum {
    BY_FILE = 1,
    BY_FUNCTION = 2,
    BY_CALLS = 4,
    BY_DATASET = 8,
    NEEDS_DATASET = 16
};

static const char *file_of(const struct location *frame)
{
    return path_base(frame->file ? frame->file : frame->module ? frame->module : "");
}

static uint64_t number_of(const struct location *frame)
{
    return frame->file ? frame->line : frame->offset;
}

static uint64_t key_at(const char *file, uint64_t number, const char *function)
{
    return hash_string(hash_string(number, file), function);
}

const struct user_line *user_line_at(struct entry *lines, const struct location *frame)
{
    return table_find(lines, key_at(file_of(frame), number_of(frame), frame->function));
}

static struct user_line *note_frame(struct entry **lines, const struct location *frame,
                                    const char *function, const char *dataset)
{
    struct user_line *line = must(
        table_get(lines, key_at(file_of(frame), number_of(frame), frame->function), sizeof *line));

    line->frame = frame;
    line->file = file_of(frame);
    line->number = number_of(frame);
    if (function)
        line->functions |= UINT64_C(1) << hash_string(0, function) % 64;
    if (dataset && (!line->first_dataset || strcmp(dataset, line->first_dataset) < 0))
        line->first_dataset = dataset;
    return line;
}

/* Returns the costs of the place's own line. */
static uint64_t *note(struct entry **lines, const struct location *place, const char *function,
                      const char *dataset)
{
    for (struct stack_walk walk = {place}; stack_next_caller(&walk);)
        note_frame(lines, walk.frame, function, dataset);
    return note_frame(lines, location_or_nowhere(place), function, dataset)->costs;
}

static void add(uint64_t *sum, uint64_t amount)
{
    *sum = saturating_sum(*sum, amount);
}

static void gather(struct entry **lines, const struct report *report, bool has_all_calls)
{
    for (const struct report_call *call = has_all_calls ? (void *)report->calls : NULL; call;
         call = table_next(call)) {
        uint64_t *costs = note(lines, call->location, call->function, NULL);
        add(&costs[COST_CALLS], call->calls);
        add(&costs[COST_NANOSECONDS], call->nanoseconds);
    }
    for (const struct report_row *row = report->rows; row; row = row->next) {
        uint64_t *costs =
            note(lines, row->location, direction_names[row->direction], row->dataset->name);
        add(&costs[COST_CALLS], has_all_calls ? 0 : row->calls);
        add(&costs[COST_NANOSECONDS], has_all_calls ? 0 : row->nanoseconds);
        add(&costs[COST_BYTES], row->bytes);
        add(&costs[COST_MPI_TRANSFERS], row->mode.mode == MODE_UNKNOWN ? 0 : row->calls);
        add(&costs[COST_COLLECTIVE_TRANSFERS],
            io_mode_is_collective(row->mode.mode) ? row->calls : 0);
    }
    for (const struct problem *problem = (void *)report->all_problems; problem;
         problem = table_next(problem))
        note(lines, problem->items[0]->finding->location, NULL, NULL);
}

static int in_source_order(const struct entry *left, const struct entry *right)
{
    const struct user_line *a = (const void *)left, *b = (const void *)right;
    int order = strcmp(a->file, b->file);

    return order ? order : compare_numbers(a->number, b->number);
}

static uint64_t likeness(const void *thing, unsigned fields)
{
    const struct user_line *line = thing;
    uint64_t key = hash_mix(1, fields & BY_CALLS ? line->functions : 0);

    if (fields & NEEDS_DATASET && !line->first_dataset)
        return 0;
    key = hash_string(key, fields & BY_FILE ? line->file : NULL);
    key = hash_string(key, fields & BY_FUNCTION ? line->frame->function : NULL);
    return hash_string(key, fields & BY_DATASET ? line->first_dataset : NULL);
}

/* Pairs the line with one that has moved as far as its neighbour has, if they have a call in
 * common. Without a neighbour, that is one that has not moved. */
static void follow(struct user_line *line, const struct user_line *neighbour, struct entry *others)
{
    const struct user_line *moved = neighbour ? neighbour->paired.partner : line;

    if (line->paired.partner || (neighbour && strcmp(neighbour->file, line->file) != 0))
        return;
    uint64_t number = neighbour ? line->number - neighbour->number + moved->number : line->number;
    struct user_line *other =
        table_find(others, key_at(moved->file, number, line->frame->function));
    if (other && !other->paired.partner &&
        (line->functions & other->functions || !line->functions || !other->functions))
        pair(&line->paired, &other->paired);
}

/* In the table's order. */
static void follow_neighbours(struct entry *const lines[RUN_COUNT])
{
    const struct user_line *neighbour = NULL;

    for (struct user_line *line = (void *)lines[RUN_A]; line; line = table_next(line)) {
        if (neighbour)
            follow(line, neighbour, lines[RUN_B]);
        neighbour = line->paired.partner ? line : neighbour;
    }
}

static int in_reverse_order(const struct entry *left, const struct entry *right)
{
    return in_source_order(right, left);
}

bool runs_time_all_calls(const struct report reports[RUN_COUNT])
{
    for (const struct report *report = reports; report < reports + RUN_COUNT; report++)
        for (size_t i = 0; i < report->process_count; i++)
            if (!report->processes[i].times_all_calls)
                return false;
    return true;
}

void user_lines_match(struct entry *lines[RUN_COUNT], const struct report reports[RUN_COUNT])
{
    const unsigned all = BY_FILE | BY_FUNCTION | BY_CALLS | BY_DATASET;

    for (enum run run = RUN_A; run < RUN_COUNT; run++) {
        gather(&lines[run], &reports[run], runs_time_all_calls(reports));
        table_sort(&lines[run], in_source_order);
    }
    pair_off(lines, (struct pairing_rule){likeness, all});
    pair_off(lines, (struct pairing_rule){likeness, all & ~BY_FILE});
    pair_off(lines, (struct pairing_rule){likeness, BY_CALLS | BY_DATASET | NEEDS_DATASET});
    follow_neighbours(lines);
    table_sort(&lines[RUN_A], in_reverse_order);
    follow_neighbours(lines);
    table_sort(&lines[RUN_A], in_source_order);
    pair_off(lines, (struct pairing_rule){likeness, BY_FUNCTION | BY_DATASET | NEEDS_DATASET});
    for (struct user_line *line = (void *)lines[RUN_A]; line; line = table_next(line))
        follow(line, NULL, lines[RUN_B]);
    pair_off(lines, (struct pairing_rule){likeness, all, .guesses = true});
}
