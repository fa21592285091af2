/* Builds in a temporary folder, then runs the program once or compares several runs. */
#include "launch.h"

#include "Support/strings.h"
#include "feed.h"
#include "files.h"
#include "process.h"
#include "project.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct Workshop {
    Arena *arena;
    const Options *options;
    const char *folder;
    JobList jobs;
} Workshop;

static const char *scratch_path(const Workshop *shop, const char *name)
{
    return arena_printf(shop->arena, "%s/%s", shop->folder, name);
}

/* Building. */

static bool compile_job(const Workshop *shop, const Job *job, bool translated, const char *object)
{
    Arena *arena = shop->arena;
    Process cc = {0};
    strings_add(arena, &cc.words, mpi_compiler(), "-O2", NULL);
    strings_append(arena, &cc.words, &job->flags->compile);
    if (translated)
        PUSH(arena, cc.words, job->output);
    else /* the result is defined as that without fused operations */
        strings_add(arena, &cc.words, "-w", "-ffp-contract=off", job->input, NULL);
    strings_add(arena, &cc.words, "-c", "-o", object, NULL);
    return process_run(arena, &cc) == 0;
}

static bool build(const Workshop *shop, bool translated)
{
    Arena *arena = shop->arena;
    const CcFlags *flags = &shop->options->cc;
    const char *program = scratch_path(shop, translated ? "program" : "sequential");
    Process ld = {0};
    strings_add(arena, &ld.words, mpi_compiler(), "-o", program, NULL);
    strings_append(arena, &ld.words, &flags->compile);
    FOR_EACH (job, shop->jobs) {
        const char *object = arena_printf(arena, "%s-%td.o", program, job_at - shop->jobs.at);
        if (!compile_job(shop, &job, translated, object))
            return false;
        PUSH(arena, ld.words, object);
    }
    FOR_EACH (input, flags->inputs)
        if (!project_is_source(input))
            PUSH(arena, ld.words, input);
    if (translated && shop->options->link_runtime)
        PUSH(arena, ld.words, project_runtime_library(arena));
    strings_append(arena, &ld.words, &flags->link);
    strings_add(arena, &ld.words, "-lm", NULL);
    return process_run(arena, &ld) == 0;
}

static Process parallel_process(const Workshop *shop, int ranks, const char *input)
{
    Arena *arena = shop->arena;
    Process process = {.in = "/dev/null"};
    strings_add(arena, &process.words, mpi_launcher(arena), "-n", arena_printf(arena, "%d", ranks),
                scratch_path(shop, "program"), NULL);
    strings_append(arena, &process.words, &shop->options->arguments);
    /* Open MPI 4 and 5 otherwise refuse more ranks than cores. */
    strings_add(arena, &process.environment, "OMPI_MCA_rmaps_base_oversubscribe=1",
                "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe", NULL);
    if (!g_getenv("PARCC_STDIN"))
        PUSH(arena, process.environment, arena_printf(arena, "PARCC_STDIN=%s", input));
    return process;
}

static int run(const Workshop *shop)
{
    const Options *options = shop->options;
    if (!build(shop, true))
        return EXIT_FAILURE;
    Feed feed = feed_start(shop->arena, NULL);
    if (!feed.first)
        return EXIT_FAILURE;
    int ranks = options->ranks.count ? options->ranks.at[0] : (int)g_get_num_processors();
    Process process = parallel_process(shop, ranks, feed.first);
    return process_run(shop->arena, &process);
}

/* Checking. */

typedef struct Text {
    const char *bytes;
    size_t size;
} Text;

typedef struct Trial {
    int status;
    Text out, err;
    double seconds;
} Trial;

static Text read_text(Arena *arena, const char *path)
{
    Text text = {0};
    text.bytes = file_read(arena, path, &text.size);
    return text.bytes ? text : (Text){"", 0};
}

/* Starts the trial's row of the table, so that the user sees what is running. */
static Trial try(const Workshop *shop, const char *label, Process *process)
{
    process->out = scratch_path(shop, "stdout");
    process->err = scratch_path(shop, "stderr");
    printf("%-20s", label);
    int64_t start = g_get_monotonic_time();
    Trial trial = {.status = process_run(shop->arena, process)};
    trial.seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    trial.out = read_text(shop->arena, process->out);
    trial.err = read_text(shop->arena, process->err);
    printf("%9.3f", trial.seconds);
    return trial;
}

static bool same_text(Text a, Text b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

/* Launchers report a death by signal each in their own way. */
static bool same_status(int expected, int actual)
{
    return expected == actual || (expected > STATUS_SIGNAL && actual != 0);
}

static void print_line(const char *label, Text text, size_t start)
{
    g_autofree char *line =
        g_strndup(text.bytes + start, MIN(strcspn(text.bytes + start, "\n"), 200));
    g_autofree char *escaped = g_strescape(line, "\"\\");
    printf("    %s: %s\n", label, start < text.size ? escaped : "(end of output)");
}

static void print_difference(const char *stream, Text expected, Text actual)
{
    if (same_text(expected, actual))
        return;
    size_t line = 1;
    size_t start = 0;
    for (size_t i = 0; i < MIN(expected.size, actual.size) && expected.bytes[i] == actual.bytes[i];
         i++)
        if (expected.bytes[i] == '\n') {
            line++;
            start = i + 1;
        }
    printf("    first at line %zu of standard %s\n", line, stream);
    print_line("expected", expected, start);
    print_line("     got", actual, start);
}

/* Ends the trial's row. Standard error cannot fail it: launchers write there too. */
static bool judge(const Trial *expected, const Trial *actual)
{
    bool ends_alike = same_status(expected->status, actual->status);
    bool same = ends_alike && same_text(expected->out, actual->out);
    if (!same)
        puts("DIFFERENT");
    else
        puts(same_text(expected->err, actual->err) ? "identical"
                                                   : "identical but for standard error");
    if (!ends_alike)
        printf("    status %d, expected %d\n", actual->status, expected->status);
    print_difference("output", expected->out, actual->out);
    print_difference("error", expected->err, actual->err);
    return same;
}

static Trial try_sequential(const Workshop *shop, const char *input)
{
    Process process = {.file = scratch_path(shop, "sequential"), .in = input};
    PUSH(shop->arena, process.words, scratch_path(shop, "program")); /* in case it prints argv[0] */
    strings_append(shop->arena, &process.words, &shop->options->arguments);
    Trial trial = try(shop, "sequential", &process);
    printf("%10s  %zu bytes, status %d\n", "", trial.out.size, trial.status);
    if (trial.status)
        fwrite(trial.err.bytes, 1, trial.err.size, stdout);
    return trial;
}

/* Powers of two up to the number of processors, and that number. */
static RankList default_ranks(Arena *arena)
{
    RankList ranks = {0};
    int most = MAX((int)g_get_num_processors(), 2);
    for (int count = 1; count < most; count *= 2)
        PUSH(arena, ranks, count);
    PUSH(arena, ranks, most);
    return ranks;
}

/* The last run splits every loop, so that those too small to pay are checked too. */
static bool compare_runs(const Workshop *shop, const Trial *sequential, const char *input)
{
    Arena *arena = shop->arena;
    RankList ranks = shop->options->ranks.count ? shop->options->ranks : default_ranks(arena);
    Trial expected = *sequential;
    for (size_t i = 0; i <= ranks.count; i++) {
        bool forced = i == ranks.count;
        int count = ranks.at[forced ? i - 1 : i];
        Process process = parallel_process(shop, count, input);
        if (forced)
            strings_add(arena, &process.environment, "PARCC_FORCE=1", NULL);
        const char *label = arena_printf(arena, "%d rank%s%s", count, count == 1 ? "" : "s",
                                         forced ? ", forced" : "");
        Trial trial = try(shop, label, &process);
        printf("%9.2fx  ", sequential->seconds / trial.seconds);
        if (i == 0 && shop->options->cc.reassociate && trial.status == expected.status &&
            !same_text(expected.out, trial.out)) {
            puts("differs, as reassociation may; the next runs are compared with this one");
            expected = trial;
        } else if (!judge(&expected, &trial)) {
            return false;
        }
    }
    return true;
}

static int check(const Workshop *shop)
{
    fputs("building the sequential and the parallel program\n", stderr);
    if (!build(shop, true) || !build(shop, false))
        return EXIT_FAILURE;
    const char *given = g_getenv("PARCC_STDIN");
    Feed feed = given ? (Feed){given, given} : feed_start(shop->arena, scratch_path(shop, "stdin"));
    if (!feed.first)
        return EXIT_FAILURE;
    printf("%-20s%9s%10s  %s\n", "run", "seconds", "speed-up", "output");
    Trial sequential = try_sequential(shop, feed.first);
    if (sequential.status == STATUS_SIGNAL + SIGINT || sequential.status == STATUS_SIGNAL + SIGTERM)
        return sequential.status;
    return compare_runs(shop, &sequential, feed.again) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int launch(Arena *arena, const Options *options)
{
    Workshop shop = {.arena = arena, .options = options, .folder = scratch_new(arena)};
    if (!shop.folder)
        return EXIT_FAILURE;
    int status = EXIT_FAILURE;
    if (project_gather(arena, options, &shop.jobs)) {
        project_place(arena, &shop.jobs, scratch_path(&shop, "sources"));
        if (translate(arena, options, &shop.jobs))
            status = options->action == ACTION_RUN ? run(&shop) : check(&shop);
    }
    scratch_remove(shop.folder);
    return status;
}
