/* A task is what a node is asked to do in one fork and join: some units of a step. It is plain
 * bytes, the same in shared memory and in a message. */
#ifndef PARCC_ITERMAP_TASK_H
#define PARCC_ITERMAP_TASK_H

#include "itermap/processor.h"
#include "itermap/sum.h"

enum {
    PARCC_TASK_LOGS = 1,     /* the step has a merge */
    PARCC_TASK_UNEVEN = 2,   /* take small chunks from the start */
    PARCC_TASK_PATIENT = 4,  /* every rank runs some of its own share, however late it comes */
    PARCC_TASK_WEIGHTED = 8, /* every rank runs all of it */
    PARCC_TASK_SPECULATIVE = 16
};

struct parcc_task {
    long kernel; /* by parcc_task_name */
    struct parcc_table table;
    struct parcc_run units;
    long least;                /* the fewest units that are worth a chunk */
    long context_size, across; /* the latter as in the step */

    struct parcc_fp fp;
    unsigned libm; /* if not 0, ranks with another parcc_libm_identity sit out */
    int flags;
    struct parcc_course course; /* that an ordered sum is expected to take over the units */
};

/* A task with the memory that it refers to, as one rank sees it. */
struct parcc_assignment {
    struct parcc_task task;
    const void *context;
    const struct parcc_run *list; /* of the table */
    long offset;                  /* of this rank's mirror */
};

/* What running some chunks left behind. Zeros stand for no chunks. */
struct parcc_outcome {
    long busy;     /* nanoseconds */
    long error_at; /* the first iteration of the last run that set errno */
    int error;
    unsigned raised; /* exception flags */
    int ranks;       /* that ran iterations */
    bool abandoned;  /* by a speculative kernel; the logs are then of no use */
};

/* Sets `task->kernel`. False if workers could not find the kernel that way. */
bool parcc_task_name_kernel(struct parcc_task *task, const struct parcc_step *step);
/* A function of the executable has the same name in every process, but not the same address. */
long parcc_task_name(uintptr_t code);
uintptr_t parcc_task_code(long name);
/* Runs some units, appending a record to `log` for each run if the step has a merge. */
void parcc_task_run(const struct parcc_assignment *assignment, struct parcc_run units,
                    struct parcc_buffer *log, struct parcc_outcome *outcome);
/* These add what other ranks did, and what the same ranks did later. */
void parcc_outcome_add(struct parcc_outcome *total, const struct parcc_outcome *more);
void parcc_outcome_follow(struct parcc_outcome *total, const struct parcc_outcome *more);

/* The part of the second dimension that the context names; empty if the step has none. */
struct parcc_run parcc_task_window(const struct parcc_assignment *assignment);
/* Gives the assignment a context with another window, kept in `copy`. */
void parcc_task_narrow(struct parcc_assignment *assignment, struct parcc_run window,
                       struct parcc_buffer *copy);

/* The records of some logs, which they point into. */
struct parcc_record {
    long first;
    const char *begin, *end;
};
typedef PARCC_VECTOR(struct parcc_record) parcc_records;

void parcc_records_add(parcc_records *records, const char *log, const char *end);
/* Of the logs that hold them. */
long parcc_records_size(const parcc_records *records);

typedef void parcc_merge_fn(void *context, const char *log, const char *log_end);
/* Calls a step's merge for each record, in the order of iterations, and empties `records`. */
void parcc_records_merge(parcc_records *records, parcc_merge_fn *merge, void *context,
                         struct parcc_fp fp, struct parcc_outcome *outcome);

#endif
