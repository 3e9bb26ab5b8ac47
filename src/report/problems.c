#include "report/problems.h"

static void append(void *array, size_t *count, void *pointer)
{
    *(void **)must(array_add(array, count, sizeof pointer)) = pointer;
}

/* The earliest finding in the report that this one follows from, through any number of steps. */
static struct report_finding *root_of(struct report_finding *item)
{
    struct report_finding *root =
        item->cause && item->cause->root ? item->cause->root : item->cause;

    if (!root || !root->is_listed)
        return NULL;
    if (root->is_loud || !item->is_loud || !item->is_listed ||
        root->finding->check != item->finding->check)
        return root;
    /* A failure that the program handled does not speak for one like it that it did not. */
    if (root->heir)
        return root->heir;
    root->heir = item;
    return NULL;
}

/* One line may make failures that were handled and others that were not, or leave open both a file
 * and objects in it. */
static uint64_t key_of(const struct report *report, const struct report_finding *item)
{
    bool is_open_file = item->finding->check == CHECK_OBJECT_LEAK && !item->finding->object;

    /* No line of source joins what is wrong with the objects of inspected files. */
    if (report->inspected)
        return hash_string(hash_string(finding_problem_key(item->finding), item->finding->file),
                           item->finding->object);
    return hash_mix(hash_mix(finding_problem_key(item->finding), item->is_loud), is_open_file);
}

static void add_subjects(struct problem *problem, const struct report_finding *item)
{
    names_add(&problem->files, item->finding->file);
    names_add(&problem->objects, item->finding->object);
    for (size_t i = 0; i < item->further_count; i++) {
        names_add(&problem->files, item->further[i].file);
        names_add(&problem->objects, item->further[i].object);
    }
    problem->has_unnamed |= item->has_unnamed;
}

static void join(struct report *report, struct report_finding *item)
{
    bool follows = item->root && key_of(report, item->root) != key_of(report, item);
    uint64_t key = hash_mix(key_of(report, item), follows ? key_of(report, item->root) : 0);
    struct problem *problem = must(table_get(&report->all_problems, key, sizeof *problem));

    if (!problem->item_count) {
        problem->severity = item->finding->severity;
        problem->is_loud = item->is_loud;
        problem->order = item->order;
    }
    append(&problem->items, &problem->item_count, item);
    item->problem = problem;
    problem->order = smaller(problem->order, item->order);
    problem->count = saturating_sum(problem->count, item->finding->count);
    problem->saving = saturating_sum(problem->saving, finding_saving(item->finding));
    ranks_add_all(&problem->ranks, &item->ranks);
    add_subjects(problem, item);
    for (size_t i = 0; i < item->command_count; i++)
        names_add(&problem->commands, item->commands[i]);
}

static void hang_under(struct problem *cause, struct problem *problem)
{
    problem->cause = cause;
    append(&cause->consequences, &cause->consequence_count, problem);
    cause->is_loud |= problem->is_loud;
    if (problem->severity > cause->severity)
        cause->severity = problem->severity;
}

static int first_to_fix(const void *left, const void *right)
{
    const struct problem *a = *(struct problem *const *)left, *b = *(struct problem *const *)right;

    if (a->severity != b->severity)
        return compare_numbers(b->severity, a->severity);
    if (a->is_loud != b->is_loud)
        return b->is_loud - a->is_loud;
    return a->saving != b->saving ? compare_numbers(b->saving, a->saving)
                                  : compare_numbers(a->order, b->order);
}

static int earliest_first(const void *left, const void *right)
{
    return compare_numbers((*(struct problem *const *)left)->order,
                           (*(struct problem *const *)right)->order);
}

void problems_gather(struct report *report)
{
    for (size_t i = 1; i < report->process_count; i++)
        report->names_commands |=
            strcmp(process_command(&report->processes[i]), process_command(report->processes)) != 0;
    /* A cause is added before what follows from it, so its own root is known by then. */
    for (struct report_finding *item = (void *)report->findings; item; item = table_next(item))
        item->root = root_of(item);
    for (size_t i = 0; i < report->finding_count; i++)
        join(report, report->sorted_findings[i]);
    for (struct problem *problem = (void *)report->all_problems; problem;
         problem = table_next(problem)) {
        const struct report_finding *first = problem->items[0];
        if (first->root && key_of(report, first->root) != key_of(report, first))
            hang_under(first->root->problem, problem);
        else
            append(&report->problems, &report->problem_count, problem);
    }
    array_sort(report->problems, report->problem_count, sizeof(void *), first_to_fix);
    for (size_t i = 0; i < report->problem_count; i++) {
        struct problem *problem = report->problems[i];
        problem->id = i + 1;
        array_sort(problem->consequences, problem->consequence_count, sizeof(void *),
                   earliest_first);
    }
}

/* A pattern that keeps nothing of the names says less than the first few of them. */
static void add_names(struct text *out, const struct names *names, const char *kind, bool at_least)
{
    if (names->count > 1 && !names->pattern[strspn(names->pattern, "/*")]) {
        for (size_t i = 0; i < smaller(names->count, NAMES_LISTED); i++)
            text_format(out, "%s%s", i ? ", " : "", names->first[i]);
        text_add(out, names->count > NAMES_LISTED ? ", ..." : "");
    } else {
        text_add(out, names->pattern);
    }
    if (names->count > 1)
        text_format(out, " (%s%zu %ss)", at_least ? "over " : "", names->count, kind);
}

/* These checks also speak of groups, links and attributes. */
static const char *kind_of_objects(enum check check)
{
    switch (check) {
    case CHECK_NAME_NOT_FOUND:
    case CHECK_NAME_EXISTS:
    case CHECK_ATTRIBUTE_TOO_LARGE:
    case CHECK_READ_ONLY_FILE:
    case CHECK_STORAGE_FULL:
    case CHECK_TYPE_MISMATCH:
    case CHECK_CALL_FAILED:
    case CHECK_USED_AFTER_FORK:
    case CHECK_COLLECTIVE_MISMATCH:
    case CHECK_COUNT:
        return "object";
    default:
        return "dataset";
    }
}

void problem_subjects(struct text *out, const struct problem *problem)
{
    /* A leak's message counts its objects, of which the finding has only the first. */
    if ((problem->objects.count < 2 && problem->files.count < 2) ||
        problem_finding(problem)->check == CHECK_OBJECT_LEAK)
        return;
    if (problem->objects.count)
        add_names(out, &problem->objects, kind_of_objects(problem_finding(problem)->check),
                  problem->has_unnamed);
    if (problem->objects.count && problem->files.count)
        text_add(out, " in ");
    if (problem->files.count)
        add_names(out, &problem->files, "file", problem->has_unnamed && problem->objects.count < 2);
}
