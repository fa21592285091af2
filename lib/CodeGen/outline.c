/* Each piece is a function whose first parameter is the context. */
#include "CodeGen/outline.h"

#include "CodeGen/kernel.h"
#include "CodeGen/key.h"
#include "CodeGen/mirror.h"
#include "IR/query.h"
#include "Partition/calls.h"
#include "Partition/footprint.h"

#include <inttypes.h>

static const Type const_void = {.kind = TYPE_VOID, .size = 1, .align = 1, .name = "const void"};

static Piece new_piece(Outline *outline, const char *prefix, const char *suffix, const Stmt *body,
                       Var *const *params)
{
    Arena *arena = outline->arena;
    Piece piece = {.name = "0"};
    if (!body)
        return piece;
    piece = (Piece){arena_printf(arena, "%s_%s", prefix, suffix), {0}, ir_block(arena)};
    PUSH(arena, piece.params, ir_temporary(arena, "captured", type_pointer(arena, &const_void)));
    for (; *params; params++)
        PUSH(arena, piece.params, *params);
    ir_append(arena, piece.body, context_localize(&outline->context, body));
    context_add_inputs(&outline->context, piece.body, piece.params);
    return piece;
}

/* Whether a guard walks over rows, and reads memory only by peeking. */
static bool is_worth_remembering(Outline *outline, Stmt *guard)
{
    StmtList stmts = ir_stmts_in(outline->arena, outline->region->measure);
    FOR_EACH (stmt, stmts)
        if (ir_loads(stmt->expr))
            return false;
    stmts = ir_stmts_in(outline->arena, guard);
    FOR_EACH (stmt, stmts)
        if (stmt->kind == STMT_LOOP)
            return true;
    return false;
}

/* The runtime chooses the part of the second dimension itself, as it does `first` and `end`. */
static void add_key(Outline *outline, Piece *piece, Share across)
{
    VarList exposed = scalars_exposed(outline->arena, piece->body), inputs = {0};
    FOR_EACH (var, exposed) {
        if (!vars_contain(&outline->context.members, var) || vars_contain(&piece->params, var) ||
            (across.counter && (var == across.first->var || var == across.end->var)))
            continue;
        if (!type_is_integer(var->type) && var->type->kind != TYPE_POINTER)
            return;
        PUSH(outline->arena, inputs, var);
    }
    piece->body =
        key_prefix(outline->arena, piece->body, inputs, outline->changing, outline->region->sink);
}

static Piece footprint_piece(Outline *outline, const char *prefix, const char *suffix, Stmt *body,
                             const Step *step)
{
    Arena *arena = outline->arena;
    Var *first = step && step->first ? step->first : ir_temporary(arena, "first", &type_long);
    Var *end = step && step->end ? step->end : ir_temporary(arena, "end", &type_long);

    return new_piece(outline, prefix, suffix, body,
                     (Var *[]){first, end, outline->region->sink, NULL});
}

static Piece guard_piece(Outline *outline)
{
    Stmt *body = footprint_of_nest(outline->table, outline->region->measure, outline->region->sink);
    Piece guard = footprint_piece(outline, outline->name, "guard", body, NULL);
    if (is_worth_remembering(outline, guard.body))
        add_key(outline, &guard, (Share){0});
    return guard;
}

static Piece step_footprint(Outline *outline, const char *name, const Step *step, bool inspected)
{
    Stmt *body = footprint_of_step(outline->table, step, inspected, outline->region->sink);
    Piece piece = footprint_piece(outline, name, inspected ? "inspected" : "footprint", body, step);
    if (footprint_is_repeatable(step))
        add_key(outline, &piece, step->across);
    return piece;
}

static bool is_in_loop(const Outline *outline, const Stmt *stmt)
{
    StmtList stmts = ir_stmts_in(outline->arena, outline->body);
    FOR_EACH (loop, stmts)
        if (loop->kind == STMT_LOOP && ir_encloses(loop, stmt))
            return true;
    return false;
}

/* The variables from outside that a merge assigns. */
static VarList results_of(Arena *arena, Stmt *merge, const Var *cursor)
{
    VarList assigned = ir_assigned_vars(arena, merge), free = ir_free_vars(arena, merge),
            results = {0};
    FOR_EACH (var, assigned)
        if (vars_contain(&free, var) && var != cursor)
            PUSH(arena, results, var);
    return results;
}

static StepCode outline_step(Outline *outline, Stmt *stmt)
{
    Arena *arena = outline->arena;
    const Step *step = stmt->step;
    const char *name = arena_printf(arena, "%s_%zu", outline->name, outline->steps.count + 1);
    Var *log = step->log ? step->log
                         : ir_temporary(arena, "log", calls_handle_type(arena, "struct parcc_log"));
    StepCode code = {.stmt = stmt,
                     .step = step,
                     .name = name,
                     .repeats = is_in_loop(outline, stmt),
                     .inspected.name = "0"};

    if (step->across.counter) { /* side by side */
        vars_add(arena, &outline->context.members, step->across.first->var);
        vars_add(arena, &outline->context.members, step->across.end->var);
    }
    code.kernel = new_piece(outline, name, "kernel", step->kernel,
                            (Var *[]){outline->offset, step->first, step->end, log, NULL});
    code.footprint = step_footprint(outline, name, step, false);
    code.merge = new_piece(outline, name, "merge", step->merge,
                           (Var *[]){step->cursor, step->log_end, NULL});
    code.fused =
        new_piece(outline, name, "fused", step->fused, (Var *[]){step->first, step->end, NULL});
    if (step->fused)
        code.fused.params.at[0]->type = &type_void_pointer;
    code.inspector = new_piece(outline, name, "inspector", step->inspector,
                               (Var *[]){step->first, step->end, step->inspection, NULL});
    if (step->inspector)
        code.inspected = step_footprint(outline, name, step, true);
    if (step->merge) {
        code.merge.params.at[0]->type = &type_void_pointer;
        code.results = results_of(arena, code.merge.body, step->cursor);
        FOR_EACH (var, code.results)
            vars_add(arena, &outline->context.members, var);
    }
    return code;
}

static Function *piece_function(Outline *outline, const Piece *piece)
{
    return context_function(&outline->context, piece->name, &type_void, piece->params, piece->body);
}

static void print_piece(Outline *outline, const Piece *piece)
{
    if (piece->body)
        print_function(outline->printer, piece_function(outline, piece), "");
}

const char *outline_flags(Arena *arena, const char *const *flags, size_t count)
{
    const char *list = NULL;
    for (size_t i = 0; i < count; i++)
        if (flags[i])
            list = list ? arena_printf(arena, "%s | %s", list, flags[i]) : flags[i];
    return list ? list : "0";
}

static bool is_cursor(const Expr *expr, const Step *step)
{
    while (expr->kind == EXPR_CAST)
        expr = expr->arg[0];
    return expr->kind == EXPR_VAR && expr->var == step->cursor;
}

/* Whether a node of a merge needs nothing of its process but the context and the log. */
static bool can_rove(const Expr *expr, const Step *step)
{
    if (expr->kind == EXPR_INDEX)
        return is_cursor(expr->arg[0], step);
    if (ir_calls(expr, BUILTIN_RUNTIME))
        return expr->arity > 1 && is_cursor(expr->arg[1], step); /* parcc_sum */
    if (expr->kind == EXPR_CALL)
        return ir_calls(expr, BUILTIN_PURE) || ir_calls(expr, BUILTIN_MATH);
    return expr->kind != EXPR_STRING && expr->kind != EXPR_FUNCTION && expr->kind != EXPR_ADDRESS;
}

/* A log that does not grow is quicker sent, and that of a failed speculation is of no use. */
static bool merge_can_rove(Arena *arena, Stmt *merge, const Step *step)
{
    if (!step->ordered || step->speculative)
        return false;

    ExprList exprs = ir_exprs_in(arena, merge);
    FOR_EACH (expr, exprs)
        if (!can_rove(expr, step))
            return false;
    return true;
}

static void print_kernel(Outline *outline, const StepCode *code)
{
    Function *kernel = piece_function(outline, &code->kernel);
    Licence licence = *outline->licence;

    mirror_translate(outline->arena, kernel->body, outline->offset);
    licence.reassociate =
        code->step->fixed_chunks; /* otherwise the original loop might run instead */
    if (kernel_print(outline->arena, outline->printer, kernel, &licence) && !code->step->ordered)
        outline->is_vectorized = true;
}

/* Makes a merge, or a fused kernel, leave its results in the context. */
static void store_results(Outline *outline, const StepCode *code, Stmt *body)
{
    VarList own = ir_declared_vars(outline->arena, body);
    FOR_EACH (var, code->results)
        if (body && !vars_contain(&own, var))
            ir_append(outline->arena, body, context_store(&outline->context, var));
}

static void print_descriptor(Outline *outline, const StepCode *code, bool roves)
{
    Arena *arena = outline->arena;
    Printer *printer = outline->printer;
    const Step *step = code->step;
    const char *flags[] = {
        step->uneven ? "PARCC_UNEVEN" : NULL,   step->fixed_chunks ? "PARCC_FIXED" : NULL,
        step->ordered ? "PARCC_ORDERED" : NULL, step->sliding ? "PARCC_SLIDING" : NULL,
        code->repeats ? NULL : "PARCC_ONCE",    step->speculative ? "PARCC_SPECULATIVE" : NULL,
        step->recent ? "PARCC_RECENT" : NULL,   roves ? "PARCC_ROVING" : NULL};
    Expr *across =
        step->across.counter ? context_member(&outline->context, step->across.first->var) : NULL;
    print_line(printer, "static struct parcc_step %s = {", code->name);
    print_line(printer, "%s, %u, %s,", print_string_literal(arena, step->location.file),
               step->location.line, outline_flags(arena, flags, G_N_ELEMENTS(flags)));
    print_line(printer, "%s, %s, %s, %s, %s, 0, %s, %" PRId64, code->kernel.name,
               code->footprint.name, code->merge.name, code->inspector.name, code->inspected.name,
               code->fused.name, across ? across->field->offset + 1 : 0);
    print_line(printer, "};");
}

static void print_step(Outline *outline, const StepCode *code)
{
    print_piece(outline, &code->footprint);
    if (!code->step->kernel)
        return;
    bool roves = merge_can_rove(outline->arena, code->merge.body, code->step);
    print_kernel(outline, code);
    store_results(outline, code, code->merge.body);
    store_results(outline, code, code->fused.body);
    print_piece(outline, &code->merge);
    print_piece(outline, &code->fused);
    print_piece(outline, &code->inspector);
    print_piece(outline, &code->inspected);
    print_descriptor(outline, code, roves);
}

Expr *outline_value(Outline *outline, const Expr *expr)
{
    return context_localize(&outline->context,
                            ir_eval(outline->arena, ir_speculative(outline->arena, expr)))
        ->expr;
}

void outline_pieces(Outline *outline)
{
    outline->offset = ir_temporary(outline->arena, "offset", &type_long);
    outline->guard = guard_piece(outline);
    outline->body = context_localize(&outline->context, outline->region->body);
    outline->changing = ir_assigned_vars(outline->arena, outline->body);
    StmtList stmts = ir_stmts_in(outline->arena, outline->body);
    FOR_EACH (stmt, stmts)
        if (stmt->kind == STMT_SPLIT)
            PUSH(outline->arena, outline->steps, outline_step(outline, stmt));
}

void outline_print_bulks(Printer *printer, Arena *arena, const char *prefix, BulkList bulks,
                         bool are_steps)
{
    FOR_EACH (bulk, bulks) {
        const char *name = arena_printf(arena, "%s_bulk%td", prefix, bulk_at - bulks.at + 1);
        print_line(printer, "static struct parcc_bulk %s = PARCC_BULK(%s, %u, %d);", name,
                   print_string_literal(arena, bulk.location.file), bulk.location.line, are_steps);
        bulk.address->name = arena_printf(arena, "&%s", name);
    }
}

void outline_print(Outline *outline)
{
    outline_print_bulks(outline->printer, outline->arena, outline->name, outline->region->bulks,
                        true);
    print_piece(outline, &outline->guard);
    FOR_EACH (code, outline->steps)
        print_step(outline, code_at);
}
