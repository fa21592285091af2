/* Works through the nest's outermost loops from first to last. One that does not split well is
 * replaced by the result of the first rewrite that applies, and the nest is analysed again. */
#include "Transform/rename.h"

#include "Partition/work.h"
#include "Transform/assemble.h"
#include "Transform/rename/rewrite.h"

#include <string.h>

enum {
    MAX_REWRITES = 6,
    /* The cost model has no say over a region that regroups, so a fixed rule keeps it from loops
     * that are too short to repay its passes. */
    MIN_REGROUPED_WORK = 16384,
};

typedef struct Renamer {
    Arena *arena;
    const Licence *licence;
    Table *original, *table;
    Stmt *scratch;
    VEC(const char *) techniques;
    const char *hint;
    Expr *tolls;
    bool regroups;
} Renamer;

/* Whether anything of order is left in a split. */
static bool is_hampered(const Split *split)
{
    return split->period || split->conditions.count > 0 || split->inspected.count > 0 ||
           (split->weak && split->replay.units.count > 0);
}

static bool needs_rewriting(const Split *split, bool splits)
{
    const Loop *loop = split->loop;
    if (!loop->end || loop->exits_early || !table_is_invariant(split->table, loop->first) ||
        !table_is_invariant(split->table, loop->end))
        return false;
    return !splits || is_hampered(split);
}

/* The table of the nest with `replacement` for statement `at` of its body; NULL on refusal. */
static Table *replace(const Table *table, size_t at, const Stmt *replacement)
{
    Arena *arena = table->arena;
    Nest *nest = arena_copy(arena, table->nest, sizeof *nest);
    StmtList stmts = nest->body->list;

    nest->body = ir_block(arena);
    for (size_t i = 0; i < stmts.count; i++) {
        StmtList part = i == at ? replacement->list : (StmtList){&stmts.at[i], 1, 1};
        FOR_EACH (stmt, part)
            ir_append(arena, nest->body, ir_clone(arena, stmt));
    }
    return table_revise(table, nest);
}

static void set_table(Renamer *renamer, Table *table)
{
    if (renamer->table != renamer->original)
        table_free(renamer->table);
    renamer->table = table;
}

/* Those that add the least work come first. */
static bool rewrite(Renamer *renamer, const Split *split, size_t at)
{
    static const char *(*const rewrites[])(Rewrite *) = {
        rewrite_extremum,   rewrite_cut,        rewrite_halo,  rewrite_promote, rewrite_forward,
        rewrite_checkpoint, rewrite_distribute, rewrite_carry, rewrite_copy_in,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rewrites); i++) {
        Rewrite r = rewrite_begin(split, renamer->licence, &renamer->hint);
        const char *technique = rewrites[i](&r);
        if (!technique)
            continue;
        rewrite_finish(&r);
        Table *table = replace(renamer->table, at, r.out);
        if (!table)
            return false;
        set_table(renamer, table);
        PUSH(renamer->arena, renamer->techniques, technique);
        FOR_EACH (allocation, r.scratch->list)
            ir_append(renamer->arena, renamer->scratch, allocation);
        renamer->regroups |= r.regroups;
        if (r.toll)
            renamer->tolls =
                ir_binary(r.arena, OP_ADD, renamer->tolls,
                          ir_binary(r.arena, OP_MUL, rewrite_trips(&r), ir_long(r.arena, r.toll)));
        return true;
    }
    return false;
}

static Loop *candidate_at(const Table *table, size_t at)
{
    const Stmt *stmt = table->nest->body->list.at[at];
    return stmt->source == table->nest->loop->source ? table_loop(table, stmt) : NULL;
}

static void rewrite_all(Renamer *renamer)
{
    for (size_t at = 0;
         at < renamer->table->nest->body->list.count && renamer->techniques.count < MAX_REWRITES;) {
        Loop *loop = candidate_at(renamer->table, at);
        Refusal refusal = {0};
        Split split;
        bool splits = loop && split_plan(renamer->table, loop, renamer->licence, &split, &refusal);
        if (!loop || refusal.reason == REASON_SMALL || !needs_rewriting(&split, splits) ||
            !rewrite(renamer, &split, at))
            at++;
    }
}

static bool has_inner_loop(const Table *table, const Loop *loop)
{
    FOR_EACH (inner, table->loops)
        if (inner->parent == loop)
            return true;
    return false;
}

/* None if a nest or a loop over blocks would stay on rank 0: it may do better as it was written.
 * Ranges cannot be measured, as the guard runs before there is scratch memory. */
static SplitList plan_splits(const Renamer *renamer, bool must_be_free)
{
    Table *table = renamer->table;
    SplitList splits = {0};

    for (size_t at = 0; at < table->nest->body->list.count; at++) {
        Loop *loop = candidate_at(table, at);
        Split split;
        if (!loop)
            continue;
        if (split_plan(table, loop, renamer->licence, &split, &(Refusal){0}) &&
            split.measured.count == 0 && !(must_be_free && is_hampered(&split)))
            PUSH(renamer->arena, splits, split);
        else if (has_inner_loop(table, loop))
            return (SplitList){0};
    }
    return splits;
}

/* What stays on rank 0, and the work that was added. That counts as serial too: on two ranks,
 * doing it costs as much as not sharing it. */
static Expr *overhead(Table *table, SplitList splits, const Expr *before)
{
    Arena *arena = table->arena;
    Stmt *body = table->nest->body;
    Expr *added =
        ir_binary(arena, OP_SUB, work_of(table, body, NULL, 0), ir_clone_expr(arena, before));
    Expr *total = ir_binary(arena, OP_MAX, added, ir_long(arena, 0));

    FOR_EACH (stmt, body->list) {
        bool is_split = false;
        FOR_EACH (split, splits)
            is_split |= split.loop->stmt == stmt;
        if (!is_split)
            total = ir_binary(arena, OP_ADD, total, work_of(table, stmt, NULL, 0));
    }
    return total;
}

static Region *assemble(const Renamer *renamer, SplitList splits)
{
    Arena *arena = renamer->arena;
    Expr *work = work_of(renamer->original, renamer->original->nest->body, NULL, 0);
    Expr *extra = ir_binary(arena, OP_ADD, overhead(renamer->table, splits, work), renamer->tolls);
    Region *region = assemble_splits(renamer->table, splits);
    Expr *gain = ir_binary(arena, OP_SUB, ir_clone_expr(arena, work), ir_clone_expr(arena, extra));

    ir_append(arena, renamer->scratch, region->body);
    region->body = renamer->scratch;
    region->work = work;
    region->serial = ir_binary(arena, OP_ADD, region->serial, extra);
    /* Never negative, so that it passes the threshold under PARCC_FORCE. */
    region->grain =
        ir_binary(arena, OP_MIN, region->grain, ir_binary(arena, OP_MAX, gain, ir_long(arena, 0)));
    region->required |= renamer->regroups;
    if (renamer->regroups)
        PUSH(arena, renamer->table->conditions,
             ir_binary(arena, OP_GE, ir_speculative(arena, work),
                       ir_long(arena, MIN_REGROUPED_WORK)));
    return region;
}

static const char *join(Arena *arena, const char *so_far, const char *clause)
{
    if (!so_far || strstr(so_far, clause))
        return so_far ? so_far : clause;
    return arena_printf(arena, "%s; %s", so_far, clause);
}

Renaming rename_nest(const Split *split, bool splits, const Licence *licence)
{
    Table *table = split->table;
    Arena *arena = table->arena;
    Renamer renamer = {
        arena, licence, table, table, .scratch = ir_block(arena), .tolls = ir_long(arena, 0)};
    Renaming renaming = {0};

    if (split->loop->stmt->source->pragma.kind != PRAGMA_NONE || !needs_rewriting(split, splits))
        return renaming;
    rewrite_all(&renamer);
    renaming.hint = renamer.hint;
    SplitList planned = renamer.table == table ? (SplitList){0} : plan_splits(&renamer, splits);
    if (!assemble_is_possible(renamer.table, planned) ||
        isl_ctx_last_error(table->isl) != isl_error_none) {
        set_table(&renamer, NULL);
        return renaming;
    }
    FOR_EACH (technique, renamer.techniques)
        renaming.techniques = join(arena, renaming.techniques, technique);
    renaming.summary = renaming.techniques;
    FOR_EACH (part, planned) {
        renaming.summary = join(arena, renaming.summary, part.summary);
        renaming.hint = part.hint ? part.hint : renaming.hint;
    }
    renaming.region = assemble(&renamer, planned);
    return renaming;
}

Table *rename_searches(Table *table, const Licence *licence)
{
    bool found = false;
    FOR_EACH (loop, table->loops) {
        Split split = {.table = table, .loop = loop};
        Rewrite r = rewrite_begin(&split, licence, NULL);
        if (loop->parent && loop->end && !loop->exits_early && rewrite_extremum(&r)) {
            *loop->stmt = *r.out;
            found = true;
        }
    }
    return found ? table_revise(table, table->nest) : table;
}
