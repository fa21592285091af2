/* What is not in a step stays on rank 0, which claims the memory before it touches it. */
#include "Transform/assemble.h"

#include "IR/query.h"
#include "Partition/calls.h"
#include "Partition/touch.h"
#include "Partition/work.h"
#include "Transform/bulk.h"
#include "Transform/ranges.h"

static const Split *split_around(SplitList splits, const Loop *loop)
{
    FOR_EACH (split, splits)
        if (loop_contains(split.loop, loop))
            return split_at;
    return NULL;
}

static bool holds_split(SplitList splits, const Loop *loop)
{
    FOR_EACH (split, splits)
        if (loop_contains(loop, split.loop))
            return true;
    return false;
}

bool assemble_is_possible(const Table *table, SplitList splits)
{
    /* Steps cannot reach memory that belongs to the code around them. */
    FOR_EACH (array, table->arrays)
        FOR_EACH (access, array->accesses) {
            const Split *split = split_around(splits, access->statement->loop);
            if (array->is_local && !split_around(splits, array->scope) && split &&
                !split_copy_of(split, array))
                return false;
        }
    FOR_EACH (loop, table->loops) {
        const Statement *test = table_statement(table, loop->stmt);
        if (test && test->accesses.count > 0 && holds_split(splits, loop))
            return false;
    }
    return splits.count > 0;
}

typedef struct Host {
    Table *table;
    Region *region;
    SplitList splits;
} Host;

static bool contains_split(const Host *host, Stmt *stmt)
{
    StmtList stmts = ir_stmts_in(host->table->arena, stmt);
    FOR_EACH (inner, stmts)
        FOR_EACH (split, host->splits)
            if (split.loop->stmt == inner)
                return true;
    return false;
}

static Stmt *claim(Table *table, StmtList stmts, const Loop *around)
{
    Step *step = NEW(table->arena, Step, .location = stmts.at[0]->location);
    touch_statements(table, step, stmts);
    touch_locate(table, step, stmts.at[0], around);
    return step->touches.count ? NEW(table->arena, Stmt, .kind = STMT_SPLIT, .step = step) : NULL;
}

/* Footprints speak of the counters of the loops around them, so those must exist. */
static void keep_count(Arena *arena, Stmt *block, const Loop *loop)
{
    Var *counter = loop->counter->var;
    Stmt *stmt = loop->stmt;

    ir_append(arena, block, ir_decl(arena, counter, NULL));
    ir_append(
        arena, block,
        ir_set(arena, counter, loop->primary ? ir_var(arena, loop->primary) : ir_long(arena, 0)));
    stmt->other = stmt->other ? stmt->other : ir_block(arena);
    ir_append(arena, stmt->other,
              ir_set(arena, counter,
                     ir_binary(arena, OP_ADD, ir_var(arena, counter), ir_long(arena, 1))));
}

static bool exchanges_rows(const Statement *statement)
{
    if (statement)
        FOR_EACH (access, statement->accesses)
            if (access->is_write && access->array->permuted)
                return true;
    return false;
}

/* A claim for all of a branch would be made whether or not it is taken, and would find the rows as
 * they are before it. */
static bool is_worth_entering(Table *table, Stmt *stmt)
{
    StmtList stmts = stmt->kind == STMT_LOOP ? (StmtList){0} : ir_stmts_in(table->arena, stmt);
    FOR_EACH (inner, stmts)
        if (inner != stmt &&
            (inner->kind == STMT_LOOP || exchanges_rows(table_statement(table, inner)) ||
             (inner->expr && ir_has_call(table->arena, inner, BUILTIN_NONE))))
            return true;
    return false;
}

static void prepare_block(const Host *host, Stmt *block, const Loop *around)
{
    Table *table = host->table;
    Arena *arena = table->arena;
    StmtList stmts = block ? block->list : (StmtList){0};

    if (block)
        block->list = (StmtList){0};
    FOR_EACH (stmt, stmts) {
        const Loop *loop = stmt->kind == STMT_LOOP ? table_loop(table, stmt) : NULL;
        Stmt *bulk = bulk_step(host->region, stmt);
        if (bulk) {
            stmt = bulk;
        } else if (!contains_split(host, stmt) && !is_worth_entering(table, stmt)) {
            ir_append(arena, block, claim(table, ir_stmts_in(arena, stmt), around));
        } else if (stmt->kind == STMT_BLOCK) {
            prepare_block(host, stmt, around);
        } else if (!loop || !split_around(host->splits, loop)) {
            ir_append(arena, block, claim(table, (StmtList){&stmt, 1, 1}, around));
            prepare_block(host, stmt->body, loop ? loop : around);
            prepare_block(host, stmt->other, loop ? loop : around);
            if (loop)
                keep_count(arena, block, loop);
        }
        ir_append(arena, block, stmt);
    }
}

static Region *new_region(Table *table, Stmt *body)
{
    Arena *arena = table->arena;
    return NEW(arena, Region, .table = table, .source = table->nest->loop->source,
               .setup = ir_block(arena),
               .sink = ir_temporary(arena, "footprint",
                                    calls_handle_type(arena, "struct parcc_footprint")),
               .body = body, .work = work_of(table, table->nest->body, NULL, 0),
               .serial = ir_long(arena, 0), .grain = ir_long(arena, 0));
}

Region *assemble_splits(Table *table, SplitList splits)
{
    Region *region = new_region(table, table->nest->body);
    FOR_EACH (split, splits)
        if (split.measured.count > 0)
            ranges_apply(split_at, region);
    prepare_block(&(Host){table, region, splits}, region->body, NULL);
    FOR_EACH (split, splits)
        split_apply(split_at, region);
    FOR_EACH (store, table->write_back)
        ir_append(table->arena, region->body, store);
    return region;
}

bool assemble_hides_regrouping(const Table *table, const Licence *licence)
{
    FOR_EACH (loop, table->loops) {
        const SourceLoop *source = loop->stmt->source;
        if (source && source->function != table->nest->loop->source->function &&
            (licence->reassociate || source->pragma.reductions.count > 0))
            return true;
    }
    return licence->reassociate && table->nest->helpers.count > 0;
}

Region *assemble_schedule(Table *table, Schedule schedule)
{
    Region *region = new_region(table, schedule.body);
    region->grain = schedule.grain;
    region->improved = true;
    return region;
}
