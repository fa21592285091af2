/* Gathers the profile, and writes it as JSON. Numbers are printed as integers, which no locale
 * changes. */
#include "itermap/profile.h"

#include "itermap/remote.h"

#include <stdio.h>

static struct parcc_buffer profile_path;
static struct parcc_profile_entry *profile_entries;

/* The program may change its directory before it exits. */
PARCC_SHARED void parcc_profile_start(const char *path)
{
    char directory[4096];
    if (path[0] != '/' && PARCC_SYSCALL(SYS_getcwd, directory, sizeof directory) > 0) {
        parcc_buffer_add(&profile_path, directory, (long)strlen(directory));
        parcc_buffer_add(&profile_path, "/", 1);
    }
    parcc_buffer_add(&profile_path, path, (long)strlen(path) + 1);
    parcc_timing++; /* so that every loop that runs as written is reported */
}

/* Any thread may add an entry, so each is linked in atomically. */
PARCC_SHARED struct parcc_profile_entry *parcc_profile_entry(const char *file, int line)
{
    struct parcc_profile_entry **place, *entry, *fresh;
    if (!profile_path.start)
        return NULL;
    fresh = parcc_alloc(1, sizeof *fresh, true);
    fresh->file = file;
    fresh->line = line;
    for (place = &profile_entries;; place = &entry->later) {
        entry = NULL;
        if (__atomic_compare_exchange_n(place, &entry, fresh, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
            return fresh;
        if (entry->line == line && strcmp(entry->file, file) == 0)
            break;
    }
    parcc_release(fresh);
    return entry;
}

PARCC_SHARED long parcc_clock(void)
{
    return profile_path.start ? parcc_os_nanoseconds() : 0;
}

PARCC_SHARED void parcc_timed(struct parcc_region *loop, long since)
{
    long time = parcc_clock() - since;
    struct parcc_profile_entry *entry = __atomic_load_n(&loop->state, __ATOMIC_ACQUIRE);
    if (!entry && !(entry = parcc_profile_entry(loop->file, loop->line)))
        return;
    __atomic_store_n(&loop->state, entry, __ATOMIC_RELEASE);
    __atomic_fetch_add(&entry->calls, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&entry->measured, time, __ATOMIC_RELAXED);
    __atomic_fetch_add(&entry->computing, time, __ATOMIC_RELAXED);
}

PARCC_SHARED void parcc_profile_count_small(struct parcc_profile_entry *entry)
{
    __atomic_store_n(&entry->small, __atomic_load_n(&entry->small, __ATOMIC_RELAXED) + 1,
                     __ATOMIC_RELAXED);
}

/* A step's model knows more of splitting than its region's. */
PARCC_SHARED void parcc_profile_decide(struct parcc_profile_entry *entry,
                                       enum parcc_verdict verdict, double work, double predicted,
                                       const struct parcc_model *model)
{
    entry->calls++;
    entry->verdicts[verdict]++;
    entry->predicted += (long)predicted;
    entry->last_ranks = 1;
    entry->work = work;
    if (!entry->model || verdict >= PARCC_ON_ONE_RANK)
        entry->model = model;
}

PARCC_SHARED void parcc_profile_count_ranks(struct parcc_profile_entry *entry, int ranks)
{
    entry->split_calls += ranks > 1;
    entry->last_ranks = PARCC_MAX(ranks, 1);
    entry->max_ranks = PARCC_MAX(entry->max_ranks, ranks);
}

PARCC_SHARED void parcc_profile_spend(struct parcc_profile_entry *entry, long time, long computing)
{
    entry->computing += computing;
    entry->measured += time;
    entry->bytes += parcc_traffic.bytes;
    entry->messages += parcc_traffic.messages;
    entry->communicating += parcc_traffic.time;
    parcc_traffic = (struct parcc_traffic){0};
}

static void profile_put_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (; *text; text++)
        fprintf(out, *text == '"' || *text == '\\' || (unsigned char)*text < ' ' ? "\\u%04x" : "%c",
                *text);
    fputc('"', out);
}

static void profile_put_seconds(FILE *out, const char *name, long time)
{
    time = PARCC_MAX(time, 0);
    fprintf(out, ", \"%s\": %ld.%09ld", name, time / 1000000000, time % 1000000000);
}

static void profile_put_choices(FILE *out, const struct parcc_profile_entry *entry)
{
    static const char *const names[] = {"guard", "original", "local", "node", "cluster"};
    int verdict;
    fprintf(out, ", \"choices\": {\"small\": %ld", entry->small);
    for (verdict = 0; verdict < PARCC_VERDICTS; verdict++)
        fprintf(out, ", \"%s\": %ld", names[verdict], entry->verdicts[verdict]);
    fprintf(out, "}, \"work\": %.0f", entry->work);
    if (entry->model)
        fprintf(out, ", \"break_even_work\": %.0f", parcc_cost_break_even(entry->model));
}

static void profile_put_entry(FILE *out, const struct parcc_profile_entry *entry)
{
    fputs("\n  {\"file\": ", out);
    profile_put_string(out, entry->file);
    fprintf(out, ", \"line\": %d, \"calls\": %ld, \"max_ranks\": %d", entry->line,
            entry->calls + entry->small, PARCC_MAX(entry->max_ranks, 1));
    fprintf(out, ", \"bytes\": %ld, \"messages\": %ld", entry->bytes, entry->messages);
    profile_put_seconds(out, "compute_s", entry->computing);
    profile_put_seconds(out, "communicate_s", entry->communicating);
    profile_put_seconds(out, "overhead_s",
                        entry->measured - entry->computing - entry->communicating);
    profile_put_seconds(out, "predicted_s", entry->predicted);
    profile_put_seconds(out, "measured_s", entry->measured);
    fprintf(out, ", \"split_calls\": %ld, \"last_ranks\": %d", entry->split_calls,
            entry->last_ranks);
    if (entry->last_ranks > 0 || entry->small > 0)
        profile_put_choices(out, entry);
    fputc('}', out);
}

PARCC_SHARED void parcc_profile_write(void)
{
    const struct parcc_profile_entry *entry;
    FILE *out;
    if (!profile_path.start)
        return;
    if ((out = fopen(profile_path.start, "w"))) {
        fputs("{\"loops\": [", out);
        for (entry = profile_entries; entry; entry = entry->later) {
            profile_put_entry(out, entry);
            fputs(entry->later ? "," : "\n", out);
        }
        fputs("]}\n", out);
    }
    if (!out || fclose(out) != 0)
        fprintf(stderr, "parcc: cannot write %s: %s\n", profile_path.start, strerror(errno));
}
