/* Calls kernels and merges, and keeps what they do to errno and the exception flags. */
#include "itermap/task.h"

#include "itermap/attempt.h"

#include "shmdev/memory.h"

enum { TASK_ALIGNMENT = 16 };

/* Precedes what a kernel appends to the log, which is then padded. */
struct task_header {
    long first, size;
};

#define TASK_ANCHOR ((uintptr_t)task_note_error)

static void task_note_error(struct parcc_outcome *outcome, int error, long iteration)
{
    if (error && (!outcome->error || iteration >= outcome->error_at)) {
        outcome->error = error;
        outcome->error_at = iteration;
    }
}

PARCC_SHARED long parcc_task_name(uintptr_t code)
{
    return (long)(code - TASK_ANCHOR);
}

PARCC_SHARED uintptr_t parcc_task_code(long name)
{
    return TASK_ANCHOR + name;
}

/* Distances hold from process to process only within the executable. */
PARCC_SHARED bool parcc_task_name_kernel(struct parcc_task *task, const struct parcc_step *step)
{
    struct parcc_range image = parcc_layout.image;
    uintptr_t kernel = (uintptr_t)step->kernel;
    task->kernel = parcc_task_name(kernel);
    return parcc_range_holds(image, PARCC_MIN(kernel, TASK_ANCHOR), PARCC_MAX(kernel, TASK_ANCHOR));
}

PARCC_SHARED void parcc_task_run(const struct parcc_assignment *assignment, struct parcc_run units,
                                 struct parcc_buffer *log, struct parcc_outcome *outcome)
{
    const struct parcc_task *task = &assignment->task;
    parcc_kernel_fn *kernel = (parcc_kernel_fn *)parcc_task_code(task->kernel);
    struct parcc_cursor cursor = parcc_table_cursor(&task->table, assignment->list, units);
    struct parcc_run run;
    parcc_sum_foresee(task->course, task->units, units);
    parcc_fp_set(task->fp);
    while (parcc_cursor_next(&cursor, &run)) {
        struct task_header header = {run.first, 0};
        long at = PARCC_BUFFER_SIZE(*log);
        if (task->flags & PARCC_TASK_LOGS)
            parcc_buffer_add(log, NULL, sizeof header);
        errno = 0;
        if (!(task->flags & PARCC_TASK_SPECULATIVE))
            kernel(assignment->context, assignment->offset, run.first, run.end, &log->log);
        else if (!outcome->abandoned)
            outcome->abandoned =
                !parcc_attempt(kernel, assignment->context, assignment->offset, run, &log->log);
        task_note_error(outcome, errno, run.first);
        outcome->ranks = 1;
        if (task->flags & PARCC_TASK_LOGS) {
            header.size = PARCC_BUFFER_SIZE(*log) - at - (long)sizeof header;
            memcpy(log->start + at, &header, sizeof header);
            parcc_buffer_add(log, NULL, -header.size & (TASK_ALIGNMENT - 1));
        }
    }
    outcome->raised |= parcc_fp_get().flags;
}

PARCC_SHARED void parcc_outcome_add(struct parcc_outcome *total, const struct parcc_outcome *more)
{
    task_note_error(total, more->error, more->error_at);
    total->busy += more->busy;
    total->raised |= more->raised;
    total->ranks += more->ranks;
    total->abandoned |= more->abandoned;
}

PARCC_SHARED void parcc_outcome_follow(struct parcc_outcome *total,
                                       const struct parcc_outcome *more)
{
    int ranks = PARCC_MAX(total->ranks, more->ranks);
    parcc_outcome_add(total, more);
    total->ranks = ranks;
}

PARCC_SHARED struct parcc_run parcc_task_window(const struct parcc_assignment *assignment)
{
    struct parcc_run window = {0, 0};
    if (assignment->task.across)
        memcpy(&window, (const char *)assignment->context + assignment->task.across - 1,
               sizeof window);
    return window;
}

PARCC_SHARED void parcc_task_narrow(struct parcc_assignment *assignment, struct parcc_run window,
                                    struct parcc_buffer *copy)
{
    if (!assignment->task.across)
        return;
    if (assignment->context != copy->start) {
        PARCC_BUFFER_CLEAR(*copy);
        assignment->context =
            parcc_buffer_add(copy, assignment->context, assignment->task.context_size);
    }
    memcpy(copy->start + assignment->task.across - 1, &window, sizeof window);
}

PARCC_SHARED void parcc_records_add(parcc_records *records, const char *log, const char *end)
{
    struct task_header header;
    for (; log < end; log += parcc_round_up(header.size, TASK_ALIGNMENT)) {
        memcpy(&header, log, sizeof header);
        log += sizeof header;
        *PARCC_PUSH(*records) = (struct parcc_record){header.first, log, log + header.size};
    }
}

PARCC_SHARED long parcc_records_size(const parcc_records *records)
{
    long i, size = 0;
    for (i = 0; i < records->count; i++)
        size += (long)sizeof(struct task_header) + records->items[i].end - records->items[i].begin;
    return size;
}

static int task_compare_records(const void *a, const void *b)
{
    const struct parcc_record *x = a, *y = b;
    return (x->first > y->first) - (x->first < y->first);
}

static void task_sort_records(parcc_records *records)
{
    long i = 1;
    while (i < records->count && records->items[i - 1].first < records->items[i].first)
        i++;
    if (i < records->count)
        qsort(records->items, records->count, sizeof *records->items, task_compare_records);
}

PARCC_SHARED void parcc_records_merge(parcc_records *records, parcc_merge_fn *merge, void *context,
                                      struct parcc_fp fp, struct parcc_outcome *outcome)
{
    long i;
    task_sort_records(records);
    parcc_fp_set(fp);
    for (i = 0; i < records->count; i++) {
        errno = 0;
        merge(context, records->items[i].begin, records->items[i].end);
        task_note_error(outcome, errno, records->items[i].first);
    }
    outcome->raised |= parcc_fp_get().flags;
    records->count = 0;
}
