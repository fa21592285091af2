/* Removes anti dependences by saving, ahead of the loop, the old values that it reads.
 *
 * If they reach at most d iterations forward, as in a[i] = a[i + 1] + a[i + 5], a block of
 * iterations that runs in order needs saved values only in its last d: its halo. Otherwise every
 * iteration's are saved, which is also how a node of a dependence cycle is split. */
#include "Transform/rename/rewrite.h"

#include "Dependence/dependence.h"

#include <isl/ilp.h>
#include <isl/val.h>

enum { MAX_READS = 8, MAX_ACCESSES = 48, HALO_SHARE = 4 };

typedef struct CopyIn {
    Rewrite *r;
    AccessList reads;
    VarList saved; /* an array for each of the reads */
    Var *position; /* in those arrays */
    Slice slice;
    int64_t reach;     /* the longest distance of the anti dependences */
    bool leaves_some;  /* other dependences remain... */
    bool leaves_cycle; /* ...that may go back to an earlier statement */
} CopyIn;

static int64_t longest_distance(__isl_take isl_map *dependences)
{
    isl_val *longest =
        isl_set_dim_max_val(isl_set_project_out_all_params(isl_map_deltas(dependences)), 0);
    bool is_small =
        isl_val_is_int(longest) == isl_bool_true && isl_val_cmp_si(longest, INT32_MAX) < 0;
    int64_t distance = is_small ? isl_val_get_num_si(longest) : INT32_MAX;
    isl_val_free(longest);
    return distance;
}

/* It must be made whenever its statement runs, and so at most once in an iteration. */
static bool can_save(const Rewrite *r, const Access *read)
{
    const Statement *statement = read->statement;
    return read->expr->read == read && type_is_scalar(read->expr->type) &&
           read->expr->type->kind != TYPE_POINTER && statement->loop == r->loop &&
           isl_set_is_subset(statement->domain, read->domain) == isl_bool_true &&
           slice_reads_old_value(r, read);
}

static void examine(CopyIn *c, const Array *array)
{
    const Rewrite *r = c->r;
    AccessList accesses = dependence_accesses(r->arena, r->loop, array);

    c->leaves_cycle |= accesses.count > MAX_ACCESSES;
    for (size_t i = 0; i < accesses.count && !c->leaves_cycle; i++) {
        Access *source = accesses.at[i];
        bool is_saved = false;
        for (size_t j = 0; j < accesses.count; j++) {
            const Access *sink = accesses.at[j];
            if ((!source->is_write && !sink->is_write) ||
                !dependence_is_carried(r->loop, source, sink))
                continue;
            if (!source->is_write && (is_saved || can_save(r, source))) {
                is_saved = true;
                int64_t distance = longest_distance(dependence_between(r->loop, source, sink));
                c->reach = MAX(c->reach, distance);
            } else {
                c->leaves_some = true;
                c->leaves_cycle |= j < i || source->statement == sink->statement ||
                                   source->statement->loop != r->loop;
            }
        }
        if (is_saved)
            PUSH(r->arena, c->reads, source);
    }
}

static bool plan(CopyIn *c, Rewrite *r)
{
    *c = (CopyIn){.r = r, .slice = slice_begin(r)};
    FOR_EACH (array, r->table->arrays)
        if (!c->leaves_cycle && rewrite_conflicts(r, array))
            examine(c, array);
    if (c->leaves_cycle || c->reads.count == 0 || c->reads.count > MAX_READS)
        return false;
    FOR_EACH (read, c->reads)
        slice_add_use(&c->slice, read->statement->stmt, read->expr);
    return !c->slice.failed && slice_state(&c->slice).count == 0;
}

static void allocate(CopyIn *c, const Expr *count)
{
    Arena *arena = c->r->arena;
    c->position = rewrite_declare(c->r, "position", &type_long);
    FOR_EACH (read, c->reads)
        PUSH(arena, c->saved,
             rewrite_scratch(c->r, arena_printf(arena, "old_%s", read->array->name),
                             read->expr->type, count));
}

static void save_reads(const Stmt *stmt, Stmt *block, void *data)
{
    const CopyIn *c = data;
    Arena *arena = c->r->arena;
    for (size_t i = 0; i < c->reads.count; i++)
        if (c->reads.at[i]->statement->stmt == stmt)
            ir_append(arena, block,
                      ir_assign(arena, rewrite_element(c->r, c->saved.at[i], c->position),
                                ir_clone_expr(arena, c->reads.at[i]->expr)));
}

static Expr *use_saved(Expr *expr, void *data)
{
    const CopyIn *c = data;
    for (size_t i = 0; i < c->reads.count; i++)
        if (expr->read == c->reads.at[i])
            return rewrite_element(c->r, c->saved.at[i], c->position);
    return expr;
}

/* Runs iterations [lower, upper), either to save their reads from position lower - bias on, or in
 * full, on the saved values. */
static void run(CopyIn *c, Stmt *block, bool saves, const Expr *lower, const Expr *upper,
                const Expr *bias)
{
    Stmt *copy = saves ? slice_extract(&c->slice, save_reads, c) : rewrite_copy(c->r);
    if (!saves)
        ir_rewrite(copy, use_saved, c);
    rewrite_number(c->r, copy, c->position, bias);
    rewrite_range(c->r, block, copy, lower, upper);
}

static void run_blocks(CopyIn *c, int64_t size, bool saves)
{
    Rewrite *r = c->r;
    Arena *arena = r->arena;
    Block block = rewrite_blocks(r, size, !saves);
    Expr *halo = rewrite_combine(r, OP_ADD, block.lower, ir_long(arena, size - c->reach));
    Expr *slot = rewrite_combine(r, OP_MUL, ir_long(arena, c->reach), ir_var(arena, block.index));
    Expr *start = rewrite_combine(r, OP_MIN, halo, r->loop->end);

    if (!saves)
        rewrite_range(r, block.body, rewrite_copy(r), block.lower, start);
    run(c, block.body, saves, start, block.upper, rewrite_combine(r, OP_SUB, halo, slot));
}

const char *rewrite_halo(Rewrite *r)
{
    CopyIn c;
    int64_t size = rewrite_block_size(r);
    if (!plan(&c, r) || c.leaves_some || HALO_SHARE * c.reach > size)
        return NULL;
    allocate(&c,
             rewrite_combine(r, OP_MUL, rewrite_block_count(r, size), ir_long(r->arena, c.reach)));
    run_blocks(&c, size, true);
    run_blocks(&c, size, false);
    return "copy-in of old values at block ends";
}

const char *rewrite_copy_in(Rewrite *r)
{
    CopyIn c;
    if (!plan(&c, r))
        return NULL;
    allocate(&c, rewrite_trips(r));
    run(&c, r->out, true, r->loop->first, r->loop->end, r->loop->first);
    run(&c, r->out, false, r->loop->first, r->loop->end, r->loop->first);
    return c.leaves_some ? "node splitting" : "copy-in of old values";
}
