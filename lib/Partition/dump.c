/* The text is deterministic: it has source names and no addresses. */
#include "Partition/dump.h"

#include "IR/print.h"
#include "itermap/table.h"

#include <isl/id.h>
#include <isl/ilp.h>
#include <isl/point.h>
#include <isl/val.h>
#include <stdlib.h>

enum { LISTING_LIMIT = 64 };

static void heading(FILE *file, const char *title, Location location)
{
    fprintf(file, "%s, loop at %s:%u:%u\n", title, location.file, location.line, location.column);
}

void dump_ir(FILE *file, Arena *arena, Location location, const Stmt *body)
{
    Printer *printer = printer_new(arena);
    print_stmt(printer, body);
    heading(file, "Normal form", location);
    fputs(printer_finish(printer), file);
}

static void put_map(FILE *file, const char *label, __isl_take isl_map *map)
{
    map = isl_map_drop_unused_params(map);
    char *text = isl_map_to_str(map);
    fprintf(file, "    %-6s %s\n", label, text ? text : "?");
    free(text);
    isl_map_free(map);
}

static void put_set(FILE *file, __isl_take isl_set *set)
{
    char *text = isl_set_to_str(set);
    fputs(text ? text : "?", file);
    free(text);
    isl_set_free(set);
}

static __isl_give isl_set *named_domain(const Table *table, const Statement *statement)
{
    isl_set *domain = isl_set_drop_unused_params(table_domain(table, statement));
    for (const Loop *loop = statement->loop; loop; loop = loop->parent)
        domain = isl_set_set_dim_name(domain, isl_dim_set, loop->depth, loop->counter->var->name);
    return domain;
}

static bool is_small(__isl_keep isl_set *domain)
{
    if (isl_set_dim(domain, isl_dim_param) != 0 || isl_set_is_bounded(domain) != isl_bool_true)
        return false;
    long points = 1;
    for (int d = 0; d < isl_set_dim(domain, isl_dim_set) && points <= LISTING_LIMIT; d++) {
        isl_val *length = isl_val_sub(isl_set_dim_max_val(isl_set_copy(domain), d),
                                      isl_set_dim_min_val(isl_set_copy(domain), d));
        bool is_short =
            isl_val_is_int(length) == isl_bool_true && isl_val_cmp_si(length, LISTING_LIMIT) < 0;
        points *= is_short ? isl_val_get_num_si(length) + 1 : LISTING_LIMIT + 1;
        isl_val_free(length);
    }
    return points <= LISTING_LIMIT;
}

/* One row for each instance: its left-hand and right-hand elements. */
static void list_instances(FILE *file, const Table *table, const Statement *statement,
                           __isl_take isl_set *rest)
{
    while (isl_set_is_empty(rest) == isl_bool_false) {
        isl_set *instance = isl_set_lexmin(isl_set_copy(rest));
        fputs("    ", file);
        put_set(file, isl_set_from_point(isl_set_sample_point(isl_set_copy(instance))));
        for (int writes = 1; writes >= 0; writes--) {
            fputs(writes ? " writes" : " reads", file);
            FOR_EACH (access, statement->accesses)
                if (access->is_write == writes) {
                    fputc(' ', file);
                    put_set(file, isl_set_drop_unused_params(isl_set_apply(
                                      isl_set_copy(instance), table_relation(table, access))));
                }
        }
        fputc('\n', file);
        rest = isl_set_subtract(rest, instance);
    }
    isl_set_free(rest);
}

static void dump_statement(FILE *file, const Table *table, const Statement *statement)
{
    const Stmt *stmt = statement->stmt;
    isl_set *domain = named_domain(table, statement);

    fprintf(file, "  %s: %s%s%s\n    domain ", isl_id_get_name(statement->id),
            stmt->target ? print_brief(table->arena, stmt->target) : "", stmt->target ? " = " : "",
            print_brief(table->arena, stmt->expr));
    put_set(file, isl_set_copy(domain));
    fputc('\n', file);
    FOR_EACH (access, statement->accesses) {
        isl_map *relation =
            isl_map_gist_domain(table_relation(table, access), isl_set_copy(domain));
        for (const Loop *loop = statement->loop; loop; loop = loop->parent)
            relation =
                isl_map_set_dim_name(relation, isl_dim_in, loop->depth, loop->counter->var->name);
        put_map(file, access->is_write ? "writes" : "reads", relation);
    }
    if (is_small(domain))
        list_instances(file, table, statement, isl_set_copy(domain));
    isl_set_free(domain);
}

void dump_table(FILE *file, Table *table)
{
    heading(file, "Iteration Space Table", table->nest->loop->location);
    FOR_EACH (symbol, table->symbols)
        if (symbol->kind == SYMBOL_INVARIANT && symbol->definition)
            fprintf(file, "  let %s = %s\n", isl_id_get_name(symbol->id),
                    print_brief(table->arena, symbol->definition));
    FOR_EACH (array, table->arrays) {
        fprintf(file, "  array %s: strides", array->name);
        for (size_t d = 0; d < array->row_dims; d++)
            fputs(" [row]", file);
        FOR_EACH (stride, array->strides)
            fprintf(file, " [%s]", print_brief(table->arena, stride));
        fputc('\n', file);
    }
    FOR_EACH (statement, table->statements)
        if (statement->accesses.count > 0)
            dump_statement(file, table, statement);
}

void dump_dependences(FILE *file, const Verdict *verdict)
{
    heading(file, "Dependences", verdict->loop->location);
    for (int renamed = 0; renamed < 2; renamed++) {
        size_t count = 0;
        fputs(renamed ? "  after renaming\n" : "  as written\n", file);
        FOR_EACH (edge, verdict->edges) {
            if (renamed && (edge.broken_by || g_str_equal(edge.kind, "input")))
                continue;
            fprintf(file, "    %s %s -> %s, distance %s%s%s\n", edge.kind, edge.source, edge.sink,
                    edge.distance, edge.broken_by ? ", broken by " : "",
                    edge.broken_by ? edge.broken_by : "");
            count++;
        }
        if (count == 0)
            fputs("    none\n", file);
    }
}

static bool is_listable(const Verdict *verdict)
{
    return verdict->trips > 0 && verdict->trips <= LISTING_LIMIT && verdict->period >= 0 &&
           !verdict->inspected && !verdict->reordered;
}

void dump_groups(FILE *file, const Verdict *verdict)
{
    bool splits = verdict->outcome == OUTCOME_SPLIT;
    int64_t period = splits ? verdict->period : 1;
    int64_t degree =
        period == 0 || (verdict->trips >= 0 && verdict->trips < period) ? verdict->trips : period;

    heading(file, "Group Table", verdict->loop->location);
    fprintf(file, "  %s\n", splits ? verdict->summary : "one group");
    if (degree < 0 || verdict->inspected || verdict->reordered)
        fprintf(file, "  degree of parallelism: %s\n",
                period == 0 && !verdict->inspected && !verdict->reordered ? "the trip count"
                                                                          : "found at run time");
    else
        fprintf(file, "  degree of parallelism: %ld\n", degree);
    for (int64_t group = 0;
         is_listable(verdict) && group < MAX(period, 1) && group < verdict->trips; group++) {
        fprintf(file, "  group %ld:", period ? group : -1);
        for (int64_t iteration = group; iteration < verdict->trips; iteration += MAX(period, 1))
            fprintf(file, " %ld", iteration);
        fputc('\n', file);
    }
}

void dump_mapping(FILE *file, const Verdict *verdict, int ranks)
{
    heading(file, "Iteration Mapping Table", verdict->loop->location);
    fprintf(file, "  %s\n",
            verdict->reordered   ? "each step is dealt out in blocks"
            : verdict->inspected ? "each group goes to the least-loaded rank"
            : verdict->uneven    ? "blocks at first, then chunks on demand"
            : verdict->period    ? "one block of groups for each rank"
                                 : "one block for each rank");
    if (verdict->trips <= 0 || verdict->inspected || verdict->reordered ||
        (verdict->period && !is_listable(verdict)))
        return;
    struct parcc_table table =
        parcc_table_blocks((struct parcc_run){0, verdict->trips}, verdict->period);
    for (int rank = 0; rank < ranks; rank++) {
        struct parcc_run run =
            parcc_table_share((struct parcc_run){0, table.units}, NULL, ranks, rank);
        struct parcc_cursor cursor = parcc_table_cursor(&table, NULL, run);
        fprintf(file, "  rank %d:", rank);
        while (parcc_cursor_next(&cursor, &run))
            fprintf(file, " [%ld, %ld)", run.first, run.end);
        fputc('\n', file);
    }
}
