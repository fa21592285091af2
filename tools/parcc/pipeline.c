/* Takes each loop through the passes, outermost first. A loop that gets no region, or only a
 * doubtful one, leaves the loops inside it to try for their own. */
#include "pipeline.h"

#include "CodeGen/emit.h"
#include "Dependence/effort.h"
#include "IR/print.h"
#include "IR/query.h"
#include "Partition/dump.h"
#include "Partition/work.h"
#include "Transform/assemble.h"
#include "Transform/enclose.h"
#include "Transform/rename.h"
#include "Transform/schedule.h"
#include "Transform/speculate.h"

#include <isl/options.h>

/* For one stage of one nest. The multiplications take about a second. */
enum { ISL_OPERATION_LIMIT = 3000000, ISL_PRODUCT_LIMIT = 40000000 };

typedef struct Candidate Candidate;
typedef VEC(Candidate *) CandidateList;

/* A source loop on its way through the passes. */
struct Candidate {
    Stmt *loop;
    Verdict *verdict;
    CandidateList inner;
    Table *table, *in_order, *revised;
    Split split;
    Region *region;
    bool regroups; /* running it may run a region that regroups floating-point operations */
    bool is_sure;  /* its region is sure to pay, so inner loops need none */
};

typedef struct Pipeline {
    Arena *arena;
    Arena *scratch; /* for one outermost loop */
    const Unit *unit;
    const PipelineOptions *options;
    Licence licence;
    isl_ctx *isl;
    int *overruns; /* of the limit on multiplications, in this outermost loop */
    Emitter *emitter;
    VerdictList verdicts;
    GHashTable *planned;                /* SourceLoop -> Verdict */
    GHashTable *visited, *with_regions; /* sets of Function */
    CandidateList outermost, *found;
} Pipeline;

/* The loops inside a hard nest tend to be hard too, so they are given less. */
static void allow_effort(const Pipeline *pipeline)
{
    effort_allow(pipeline->isl, ISL_OPERATION_LIMIT, ISL_PRODUCT_LIMIT / (1 + *pipeline->overruns));
}

/* This clears isl's error, so nothing that was found since the last check may be kept. */
static void reset_budget(const Pipeline *pipeline)
{
    *pipeline->overruns += isl_ctx_aborted(pipeline->isl);
    allow_effort(pipeline);
}

static bool within_budget(const Pipeline *pipeline, Candidate *candidate)
{
    if (isl_ctx_last_error(pipeline->isl) == isl_error_none)
        return true;
    candidate->verdict->refusal = (Refusal){0};
    return table_refuse_error(pipeline->isl, &candidate->verdict->refusal,
                              candidate->loop->location);
}

static bool has_site(Candidate *candidate)
{
    const SourceLoop *source = candidate->loop->source;
    Refusal *refusal = &candidate->verdict->refusal;
    if (source->pragma.kind == PRAGMA_SERIAL)
        return refuse(refusal, REASON_PRAGMA, source->location, "a pragma");
    return source->offset >= 0 || source->function->is_imported ||
           refuse(refusal, REASON_NO_SITE, source->location, "a macro or a header");
}

static void record_split(const Pipeline *pipeline, Candidate *candidate, bool splits)
{
    Verdict *verdict = candidate->verdict;
    const Split *split = &candidate->split;

    verdict->summary = split->summary;
    verdict->hint = split->hint;
    verdict->warning = split->warning;
    verdict->trips = table_constant_trips(split->table, split->loop);
    if (splits) {
        verdict->period = !split->period                    ? 0
                          : split->period->kind == EXPR_INT ? split->period->integer
                                                            : -1;
        verdict->inspected = split->inspected.count > 0;
        verdict->uneven = work_is_uneven(split->table, split->loop);
    }
    /* A report must not change the outcome: it neither hides an error nor uses up the budget. */
    if (isl_ctx_last_error(pipeline->isl) != isl_error_none)
        return;
    if (pipeline->options->want_edges || pipeline->options->dumps & DUMP_DEPS)
        verdict->edges = split_edges(split);
    allow_effort(pipeline);
}

static void record_rewriting(Verdict *verdict, const char *summary)
{
    *verdict = (Verdict){.loop = verdict->loop,
                         .outcome = verdict->outcome,
                         .summary = summary,
                         .edges = verdict->edges,
                         .trips = verdict->trips,
                         .reordered = true};
}

static bool try_renaming(const Pipeline *pipeline, Candidate *candidate, bool splits)
{
    Renaming renaming = rename_nest(&candidate->split, splits, &pipeline->licence);
    if (renaming.hint)
        candidate->verdict->hint = renaming.hint;
    if (!renaming.region) {
        reset_budget(pipeline);
        return false;
    }
    candidate->revised = renaming.region->table;
    candidate->region = renaming.region;
    candidate->is_sure = renaming.region->improved;
    record_rewriting(candidate->verdict, renaming.summary);
    candidate->verdict->hint = renaming.hint;
    FOR_EACH (edge, candidate->verdict->edges)
        if (!edge.broken_by && !g_str_equal(edge.kind, "input"))
            edge_at->broken_by = renaming.techniques;
    return true;
}

/* A batch of small fixed-size problems is best left whole, to be unrolled and given a lane each. */
static bool is_batch(const Split *split)
{
    const Table *table = split->table;
    FOR_EACH (loop, table->loops) {
        bool is_innermost =
            loop_at + 1 == table->loops.at + table->loops.count || loop_at[1]->parent != loop;
        int64_t trips = table_constant_trips(table, loop);
        if (is_innermost && (trips < 0 || trips > FEW_TRIPS))
            return false;
    }
    return !split->weak;
}

static bool try_scheduling(const Pipeline *pipeline, Candidate *candidate, bool splits)
{
    const Split *split = &candidate->split;
    /* What took a run-time look at the subscripts, a schedule cannot do better. */
    if (splits && (split->inspected.count + split->measured.count > 0 || is_batch(split)))
        return false;
    /* A schedule can expand no table of rows. */
    if (split_copies_rows_inside(split, &pipeline->licence))
        return false;
    Schedule schedule = schedule_nest(candidate->table, &pipeline->licence, splits && !split->weak);
    if (!schedule.body && !splits && isl_ctx_aborted(pipeline->isl))
        candidate->verdict->refusal = (Refusal){.reason = REASON_LIMIT,
                                                .culprit = "analysis effort",
                                                .location = candidate->loop->location};
    reset_budget(pipeline);
    if (!schedule.body)
        return false;
    candidate->region = assemble_schedule(candidate->table, schedule);
    candidate->is_sure = true;
    record_rewriting(candidate->verdict, schedule.summary);
    return true;
}

static bool refuse_unchecked(const Table *table, Refusal *refusal)
{
    const Nest *nest = table->nest;
    if (table->chased.count > 0)
        return refuse(refusal, REASON_POINTER, access_location(table->chased.at[0]),
                      print_brief(table->arena, table->chased.at[0]->expr));
    if (nest->followed.count > 0)
        return refuse(refusal, REASON_POINTER, nest->loop->location,
                      print_brief(table->arena, nest->followed.at[0]));
    return refuse(refusal, REASON_EARLY_EXIT, table->traps.at[0]->location, "an error exit");
}

/* Returns whether the loop splits, one way or the other. */
static bool try_speculating(const Pipeline *pipeline, Candidate *candidate, bool splits)
{
    Split *split = &candidate->split;
    bool needs_checks = table_needs_checks(candidate->table);
    Refusal *refusal = &candidate->verdict->refusal;

    if (splits && !split->weak && !needs_checks)
        return true;
    if (!split->warning && speculate_plan(split, &pipeline->licence)) {
        *refusal = (Refusal){0};
        record_split(pipeline, candidate, true);
        return true;
    }
    reset_budget(pipeline);
    if (!splits || !needs_checks)
        return splits;
    candidate->verdict->summary = NULL;
    return refuse_unchecked(candidate->table, refusal);
}

/* Frontend and Dependence. Returns the loop's entry in its table, or NULL on refusal. */
static Loop *analyse(const Pipeline *pipeline, Candidate *candidate)
{
    const PipelineOptions *options = pipeline->options;
    Location location = candidate->verdict->loop->location;
    Refusal *refusal = &candidate->verdict->refusal;

    reset_budget(pipeline);
    Nest *nest = has_site(candidate)
                     ? normal_form(pipeline->scratch, pipeline->unit, candidate->loop, refusal)
                     : NULL;
    if (!nest)
        return NULL;
    if (options->dumps & DUMP_IR)
        dump_ir(options->dump_file, pipeline->scratch, location, nest->body);
    candidate->table = table_build(pipeline->scratch, pipeline->isl, nest, refusal);
    if (!candidate->table)
        return NULL;
    if (options->dumps & DUMP_IST)
        dump_table(options->dump_file, candidate->table);
    Loop *loop = table_loop(candidate->table, nest->loop);
    if (!loop)
        refuse(refusal, REASON_SMALL, location, "0");
    return loop;
}

/* Transform: a new schedule if that gains most, else a rewritten loop, else the loop as it is. */
static void transform(const Pipeline *pipeline, Candidate *candidate, Loop *loop)
{
    Split *split = &candidate->split;
    Refusal *refusal = &candidate->verdict->refusal;
    bool splits = split_plan(candidate->table, loop, &pipeline->licence, split, refusal);

    splits = within_budget(pipeline, candidate) && splits;
    record_split(pipeline, candidate, splits);
    bool may_rewrite =
        refusal->reason != REASON_SMALL && !split->warning && !candidate->table->has_effects;
    if (may_rewrite &&
        (try_scheduling(pipeline, candidate, splits) || try_renaming(pipeline, candidate, splits)))
        return;
    if (try_speculating(pipeline, candidate, splits)) {
        candidate->region = assemble_splits(candidate->table, (SplitList){split, 1, 1});
        candidate->is_sure = split_is_sure(split);
    }
}

static void mark_inside(const Candidate *candidate)
{
    FOR_EACH (inner, candidate->inner) {
        inner->verdict->outcome = OUTCOME_INSIDE;
        mark_inside(inner);
    }
}

/* The loops inside a region that fails late have had no turn of their own. */
static void refuse_inside(const Candidate *candidate)
{
    FOR_EACH (inner, candidate->inner)
        if (inner->verdict->outcome == OUTCOME_INSIDE) {
            inner->verdict->outcome = OUTCOME_SEQUENTIAL;
            inner->verdict->refusal = candidate->verdict->refusal;
            refuse_inside(inner);
        }
}

static void drop_regions(const Candidate *candidate, bool all)
{
    FOR_EACH (inner, candidate->inner) {
        if (all || (inner->region && inner->region->across_nodes))
            inner->region = NULL;
        drop_regions(inner, all);
    }
}

/* Whether running `stmt` may run a loop that has been found to split. */
static bool holds_region(const Pipeline *pipeline, Stmt *stmt)
{
    StmtList stmts = ir_stmts_in(pipeline->scratch, stmt);
    ExprList exprs = ir_exprs_in(pipeline->scratch, stmt);

    FOR_EACH (inner, stmts) {
        const Verdict *verdict = g_hash_table_lookup(pipeline->planned, inner->source);
        if (verdict && verdict->outcome == OUTCOME_SPLIT)
            return true;
    }
    FOR_EACH (expr, exprs)
        if (expr->kind == EXPR_CALL &&
            g_hash_table_contains(pipeline->with_regions, expr->function))
            return true;
    return false;
}

/* What keeps a loop from being split may not keep it from running in order. NULL if a second look
 * would find nothing new, or is refused. */
static Table *analyse_in_order(const Pipeline *pipeline, const Candidate *candidate)
{
    const Table *table = candidate->table;
    Reason reason = candidate->verdict->refusal.reason;
    bool may_gain =
        table ? table_needs_checks(table) || enclose_moves_much(table)
              : reason == REASON_EARLY_EXIT || reason == REASON_CALL || reason == REASON_POINTER;
    Nest *nest = may_gain && holds_region(pipeline, candidate->loop)
                     ? normal_form_in_order(pipeline->scratch, pipeline->unit, candidate->loop)
                     : NULL;
    return nest ? table_build(pipeline->scratch, pipeline->isl, nest, &(Refusal){0}) : NULL;
}

static void enclose(const Pipeline *pipeline, Candidate *candidate)
{
    if (candidate->table && !candidate->split.loop)
        return;
    reset_budget(pipeline);
    candidate->in_order = analyse_in_order(pipeline, candidate);
    Table *table = candidate->in_order ? candidate->in_order : candidate->table;
    if (!table || table_needs_checks(table))
        return;
    bool regroups = candidate->regroups || assemble_hides_regrouping(table, &pipeline->licence);
    bool may_fail = table_mixes_shapes(table);
    Region *region =
        enclose_nest(table, (Enclosing){&pipeline->licence, pipeline->planned, regroups});
    if (!region)
        return;
    candidate->region = region;
    candidate->regroups = regroups;
    candidate->revised = region->table == table ? NULL : region->table;
    candidate->verdict->outcome = OUTCOME_AROUND;
    drop_regions(candidate, !region->across_nodes && !regroups && !may_fail);
}

static void plan(const Pipeline *pipeline, Candidate *candidate)
{
    Loop *loop = analyse(pipeline, candidate);
    candidate->regroups = loop && assemble_hides_regrouping(candidate->table, &pipeline->licence);
    bool may_fail = loop && table_mixes_shapes(candidate->table);

    if (loop)
        transform(pipeline, candidate, loop);
    candidate->is_sure &= !may_fail;
    if (candidate->region && !within_budget(pipeline, candidate)) {
        candidate->region = NULL;
        candidate->split.loop = NULL; /* the nest has changed, so nothing else may be made of it */
    }
    if (candidate->region) {
        candidate->verdict->outcome = OUTCOME_SPLIT;
        candidate->region->doubtful = !candidate->is_sure;
    }
    g_hash_table_insert(pipeline->planned, (void *)candidate->verdict->loop, candidate->verdict);
    if (candidate->region && candidate->is_sure) {
        mark_inside(candidate);
    } else {
        FOR_EACH (inner, candidate->inner) {
            plan(pipeline, inner);
            candidate->regroups |= inner->regroups;
        }
        if (!candidate->region)
            enclose(pipeline, candidate);
    }
    if (candidate->region)
        candidate->regroups = candidate->region->required |= candidate->regroups;
}

static void dump(const PipelineOptions *options, const Candidate *candidate)
{
    if (candidate->split.loop && options->dumps & DUMP_DEPS)
        dump_dependences(options->dump_file, candidate->verdict);
    if (candidate->split.loop && options->dumps & DUMP_GROUPS)
        dump_groups(options->dump_file, candidate->verdict);
    if (candidate->verdict->outcome == OUTCOME_SPLIT && options->dumps & DUMP_MAPPING)
        dump_mapping(options->dump_file, candidate->verdict, options->dump_ranks);
}

/* Partition and CodeGen, for a loop and those inside it. */
static void emit(const Pipeline *pipeline, Candidate *candidate)
{
    reset_budget(pipeline);
    if (candidate->region && !emit_region(pipeline->emitter, candidate->region)) {
        within_budget(pipeline, candidate);
        candidate->verdict->outcome = OUTCOME_SEQUENTIAL;
        refuse_inside(candidate);
    }
    dump(pipeline->options, candidate);
    verdict_move(candidate->verdict, pipeline->arena);
    table_free(candidate->revised);
    table_free(candidate->in_order);
    table_free(candidate->table);
    FOR_EACH (inner, candidate->inner)
        emit(pipeline, inner);
}

/* Whether the loop runs the regions of other loops, and often enough to keep their data away. */
static bool wants_driver(const Pipeline *pipeline, const Candidate *candidate)
{
    const Verdict *verdict = candidate->verdict;
    const SourceLoop *source = candidate->loop->source;
    return (candidate->region ? candidate->region->across_nodes
                              : verdict->outcome == OUTCOME_SEQUENTIAL) &&
           source->offset >= 0 && source->pragma.kind != PRAGMA_SERIAL &&
           (verdict->trips < 0 || verdict->trips > FEW_TRIPS) &&
           holds_region(pipeline, candidate->loop);
}

/* Once the regions are printed: gives drivers to the outermost loops that can have them. */
static void drive(const Pipeline *pipeline, const Candidate *candidate)
{
    candidate->verdict->is_driven =
        wants_driver(pipeline, candidate) &&
        emit_driver(pipeline->emitter, pipeline->scratch, candidate->loop, pipeline->with_regions);
    if (!candidate->verdict->is_driven)
        FOR_EACH (inner, candidate->inner)
            drive(pipeline, inner);
}

static bool find_loop(Stmt *stmt, void *data)
{
    Pipeline *pipeline = data;
    Arena *arena = pipeline->arena;
    if (stmt->kind != STMT_LOOP || !stmt->source)
        return true;
    CandidateList *siblings = pipeline->found;
    Candidate *candidate = NEW(arena, Candidate, .loop = stmt,
                               .verdict = NEW(arena, Verdict, .loop = stmt->source,
                                              .outcome = OUTCOME_SEQUENTIAL, .trips = -1));

    PUSH(arena, *siblings, candidate);
    if (g_str_equal(stmt->source->location.file, pipeline->unit->path))
        PUSH(arena, pipeline->verdicts, candidate->verdict);
    pipeline->found = &candidate->inner;
    ir_walk(stmt->body, find_loop, pipeline);
    pipeline->found = siblings;
    return false;
}

static void translate_function(Pipeline *pipeline, Function *function);

static bool translate_callee(Expr *expr, void *pipeline)
{
    if (expr->kind == EXPR_CALL && expr->function)
        translate_function(pipeline, expr->function);
    return true;
}

static bool stores_floats_in_loop(Arena *arena, Stmt *body)
{
    StmtList stmts = ir_stmts_in(arena, body);
    FOR_EACH (loop, stmts) {
        ExprList exprs = loop->kind == STMT_LOOP ? ir_exprs_in(arena, loop) : (ExprList){0};
        FOR_EACH (expr, exprs)
            if (expr->kind == EXPR_ASSIGN && ir_is_memory(expr->arg[0]) &&
                (expr->type->kind == TYPE_FLOAT || expr->type->kind == TYPE_COMPLEX))
                return true;
    }
    return false;
}

/* An imported function has regions in its own unit, which a time loop here cannot call. If it looks
 * like a step of one, it gets them again, provided that those are sure to compute the same. */
static bool wants_own_regions(const Pipeline *pipeline, const Function *function)
{
    return !function->has_lost_pragmas && !pipeline->licence.reassociate &&
           (holds_region(pipeline, function->body) ||
            stores_floats_in_loop(pipeline->scratch, function->body));
}

static void translate_loops(Pipeline *pipeline, const Function *function)
{
    Arena *scratch = pipeline->scratch;
    FOR_EACH (candidate, pipeline->outermost)
        if (candidate->loop->source->function == function) {
            pipeline->scratch = arena_new();
            pipeline->overruns = NEW(pipeline->scratch, int, 0);
            plan(pipeline, candidate);
            emit(pipeline, candidate);
            drive(pipeline, candidate);
            arena_free(pipeline->scratch);
        }
    pipeline->scratch = scratch;
}

/* Callees come first, as a time loop needs to know what became of their loops. */
static void translate_function(Pipeline *pipeline, Function *function)
{
    if (!function->body || !g_hash_table_add(pipeline->visited, function))
        return;
    ir_walk_exprs(function->body, translate_callee, pipeline);
    pipeline->scratch = arena_new();
    if (!function->is_imported || wants_own_regions(pipeline, function)) {
        if (function->is_imported)
            ir_walk(function->body, find_loop, pipeline);
        translate_loops(pipeline, function);
        if (holds_region(pipeline, function->body))
            g_hash_table_add(pipeline->with_regions, function);
    }
    arena_free(pipeline->scratch);
}

Translation pipeline_run(Arena *arena, const Unit *unit, const PipelineOptions *options)
{
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) with_regions = g_hash_table_new(NULL, NULL);
    Pipeline pipeline = {.arena = arena,
                         .unit = unit,
                         .options = options,
                         .licence = {options->reassociate, !unit->observes_errno,
                                     !unit->observes_fenv, !unit->has_threads},
                         .isl = isl_ctx_alloc(),
                         .planned = g_hash_table_new(NULL, NULL),
                         .visited = visited,
                         .with_regions = with_regions,
                         .found = &pipeline.outermost};

    isl_options_set_on_error(pipeline.isl, ISL_ON_ERROR_CONTINUE);
    pipeline.emitter = emit_begin(arena, unit, &pipeline.licence);
    FOR_EACH (function, unit->functions)
        ir_walk(function->body, find_loop, &pipeline);
    FOR_EACH (function, unit->functions)
        translate_function(&pipeline, function);
    g_hash_table_unref(pipeline.planned);
    isl_ctx_free(pipeline.isl);
    return (Translation){pipeline.verdicts, emit_finish(pipeline.emitter)};
}
