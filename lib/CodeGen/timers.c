/* A timed loop becomes the body of a loop of one iteration, whose variable's cleanup stops the
 * clock however it is left. */
#include "CodeGen/timers.h"

#include "IR/print.h"

static const char support[] =
    "struct parcc_stopwatch {\n"
    "    struct parcc_region *loop;\n"
    "    long start;\n"
    "    int done;\n"
    "};\n"
    "static __attribute__((__unused__)) void parcc_stopwatch_stop(struct parcc_stopwatch *watch)\n"
    "{\n"
    "    parcc_timed(watch->loop, watch->start);\n"
    "}\n";

/* A clock would take longer than a small loop, and a jump might enter past the variable. */
static bool is_timed(const Verdict *verdict)
{
    return verdict->outcome == OUTCOME_SEQUENTIAL && verdict->loop->offset >= 0 &&
           verdict->refusal.reason != REASON_SMALL && verdict->refusal.reason != REASON_JUMP;
}

void timers_add(Arena *arena, const VerdictList *verdicts, Generated *generated)
{
    g_autoptr(GString) prelude = g_string_new(generated->prelude);
    g_string_append(prelude, support);
    FOR_EACH (verdict, *verdicts) {
        if (!is_timed(verdict))
            continue;
        Location place = verdict->loop->location;
        const char *name = arena_printf(arena, "parcc_stopwatch_%td", verdict_at - verdicts->at);
        g_string_append_printf(prelude,
                               "static struct parcc_region %s_loop = {.file = %s, .line = %u};\n",
                               name, print_string_literal(arena, place.file), place.line);
        const char *prefix = arena_printf(
            arena,
            "for (struct parcc_stopwatch %s __attribute__((__cleanup__(parcc_stopwatch_stop))) = "
            "{&%s_loop, parcc_clock(), 0}; !%s.done; %s.done = 1)",
            name, name, name, name);
        PUSH(arena, generated->insertions, (Insertion){(size_t)verdict->loop->offset, prefix});
    }
    generated->prelude = arena_printf(arena, "%s", prelude->str);
}
