/* Widens statements. Control flow that is uniform stays as it is. Where lanes part, all of them go
 * both ways under a mask, and a loop runs until its last lane has left. */
#include "Transform/vectorize/widen.h"

#include "Dependence/induction.h"

enum { SKIPPABLE_COST = 24, LONG_TRIPS = 64 };

static const double DIVERGENT_TRIPS = 1.25; /* how much longer the slowest lane takes */
static const double COHERENCE = 0.7;        /* how often all lanes take a branch together */

static void put(Widener *w, Stmt *stmt)
{
    ir_append(w->arena, w->out, stmt);
}

static Widened *widened_of(const Widener *w, const Var *var)
{
    return g_hash_table_lookup(w->widened, var);
}

Var *widen_vector_of(const Widener *w, const Var *var)
{
    return widened_of(w, var)->decl->var;
}

static void declare(Widener *w, Var *var, Expr *vector)
{
    const Type *type =
        var->type->kind == TYPE_BOOL ? type_integer(w->gang->width, true) : var->type;
    Stmt *decl = ir_decl(w->arena, ir_temporary(w->arena, var->name, wide_type(w, type)), vector);

    g_hash_table_insert(w->widened, var, NEW(w->arena, Widened, decl, w->mask));
    put(w, decl);
}

Var *widen_temporary(Widener *w, const char *name, const Type *type, Expr *vector)
{
    Var *var = ir_temporary(w->arena, name, type);
    g_hash_table_insert(w->gang->shapes, var, NEW(w->arena, Shape, .varies = true));
    declare(w, var, vector);
    return var;
}

/* The vector of `var`, whose old lanes are about to be read even if it has never been assigned. */
static Expr *defined_vector(Widener *w, const Var *var)
{
    Stmt *decl = widened_of(w, var)->decl;
    if (!decl->expr)
        decl->expr = wide_splat(w, ir_int(w->arena, decl->var->type->base, 0));
    return ir_var(w->arena, decl->var);
}

static void assign(Widener *w, const Var *var, Expr *value, bool keeps_idle_lanes)
{
    Expr *vector = widen_for_variable(w, value);
    if (keeps_idle_lanes)
        vector = wide_blend(w, vector, defined_vector(w, var));
    put(w, ir_set(w->arena, widen_vector_of(w, var), vector));
}

/* Appends a loop that sets `lane` to each active lane in turn. */
static void loop_over_lanes(Widener *w, Var *lane, Stmt *body)
{
    Arena *arena = w->arena;

    if (!w->mask) {
        ir_append_for(arena, w->out, lane, ir_long(arena, 0), ir_long(arena, w->lanes), 1, body)
            ->frequency = (double)w->lanes;
        return;
    }
    Var *bits = wide_bind(w, "lanes", IR_CALL(arena, &wide_bits, ir_var(arena, w->mask)));
    Function *lowest = ir_builtin(arena, "__builtin_ctzl", BUILTIN_PURE, &type_int);
    Expr *less_one = ir_binary(arena, OP_SUB, ir_var(arena, bits), ir_long(arena, 1));
    Stmt *loop =
        NEW(arena, Stmt, .kind = STMT_LOOP, .expr = ir_var(arena, bits), .body = ir_block(arena),
            .frequency = COHERENCE * (double)w->lanes,
            .other = ir_set(arena, bits, ir_binary(arena, OP_AND, ir_var(arena, bits), less_one)));
    ir_append(arena, loop->body, ir_decl(arena, lane, IR_CALL(arena, lowest, ir_var(arena, bits))));
    ir_append(arena, loop->body, body);
    put(w, loop);
}

/* Declares an array for the lanes of `var`, and returns a lane's element. */
static Expr *spill(Widener *w, Var *var, bool is_read)
{
    Arena *arena = w->arena;
    Var *array = ir_temporary(arena, arena_printf(arena, "%s_lanes", var->name),
                              type_array(arena, var->type, w->lanes));
    Expr *element = ir_index(arena, ir_var(arena, array), ir_var(arena, w->gang->lane));
    Var *mask = w->mask;

    put(w, ir_decl(arena, array, NULL));
    if (is_read || mask) {
        defined_vector(w, var);
        w->mask = NULL;
        widen_store(w, element, ir_var(arena, var));
        w->mask = mask;
    }
    return element;
}

typedef struct Turn {
    Widener *w;
    Expr *lane;
} Turn;

static Expr *in_turn(Expr *expr, void *data)
{
    const Turn *turn = data;
    return expr->kind == EXPR_VAR && !widened_of(turn->w, expr->var)
               ? widen_lane(turn->w, expr, turn->lane)
               : expr;
}

void widen_serially(Widener *w, const Stmt *stmt)
{
    Arena *arena = w->arena;
    Stmt *body = ir_clone_fresh(arena, stmt), *reloads = ir_block(arena);
    VarList outer = ir_free_vars(arena, body), assigned = ir_assigned_vars(arena, body);
    Var *lane = ir_temporary(arena, "lane", &type_long), *mask = w->mask;

    FOR_EACH (var, outer)
        if (widened_of(w, var)) {
            bool is_read = ir_scalar_target(stmt) != var || ir_mentions(stmt->expr, var);
            Expr *element = spill(w, var, is_read);
            ir_substitute(arena, body, var, element);
            ir_append(arena, reloads,
                      vars_contain(&assigned, var) ? ir_set(arena, var, element) : NULL);
        }
    ir_rewrite(body, in_turn, &(Turn){w, ir_var(arena, lane)});
    loop_over_lanes(w, lane, body);
    w->mask = NULL;
    FOR_EACH (reload, reloads->list)
        assign(w, reload->target->var, reload->expr, false);
    w->mask = mask;
}

typedef void Emitter(Widener *w, Stmt *stmt);

static void emit_serially(Widener *w, Stmt *stmt)
{
    widen_serially(w, stmt);
}

/* A block with what `emit` makes of `stmt` under `mask`; NULL for NULL. */
static Stmt *nested(Widener *w, Emitter *emit, Stmt *stmt, Var *mask)
{
    Widener outer = *w;
    Stmt *block = stmt ? ir_block(w->arena) : NULL;

    w->out = block;
    w->mask = mask;
    if (stmt)
        emit(w, stmt);
    w->out = outer.out;
    w->mask = outer.mask;
    return block;
}

static Stmt *branch(Widener *w, Expr *test, Stmt *yes, Stmt *no, double frequency)
{
    Stmt *stmt = ir_if(w->arena, test, yes, no);
    stmt->frequency = frequency;
    return stmt;
}

void widen_serially_if(Widener *w, Expr *mask, const Stmt *stmt, double frequency)
{
    put(w, branch(w, wide_has_any(w, wide_active(w, mask)),
                  nested(w, emit_serially, (Stmt *)stmt, w->mask), NULL, frequency));
}

void widen_unwrapped(Widener *w, Expr *test, Stmt *stmt)
{
    w->gang->unwrapped = &(ExprList){0};
    Stmt *fast = nested(w, widen_emit, stmt, w->mask);
    w->gang->unwrapped = NULL;
    put(w, branch(w, test, fast, nested(w, emit_serially, stmt, w->mask), 1));
}

static bool is_uniform(const Widener *w, Expr *expr)
{
    return !expr || shape_is_uniform(shape_of(w->gang, expr));
}

/* What is done once for all lanes is not masked, and so must be skipped if none is active. */
static bool needs_a_lane(const Widener *w, Stmt *stmt)
{
    StmtList stmts = ir_stmts_in(w->arena, stmt);
    ExprList nodes = ir_exprs_in(w->arena, stmt);

    FOR_EACH (inner, stmts)
        if (inner->kind == STMT_LOOP)
            return true;
    FOR_EACH (node, nodes)
        if (arrays_is_interleaved(w->gang, node) ||
            (type_is_scalar(node->type) && is_uniform(w, node) && structure_may_trap(node)))
            return true;
    return false;
}

static double lowered_cost(const Widener *w, const Stmt *wide)
{
    return cost_of(x86_lower(w->arena, w->gang->isa, wide));
}

/* Masked accesses that are not contiguous are slow, so they get a twin for when all lanes agree. */
static Stmt *with_coherent_version(Widener *w, Stmt *body, Var *mask, Stmt *masked)
{
    Stmt *serial = nested(w, emit_serially, body, mask);
    Stmt *slow = lowered_cost(w, serial) < lowered_cost(w, masked) ? serial : masked;
    Expr *some_idle = wide_has_any(w, wide_not(w, ir_var(w->arena, mask)));
    return branch(w, some_idle, slow, nested(w, widen_emit, body, NULL), 1 - COHERENCE);
}

static void emit_masked(Widener *w, Stmt *body, Expr *condition, double frequency)
{
    Var *mask = wide_bind(w, "mask", wide_active(w, condition));
    bool crawled = w->crawls, is_rare = frequency == FREQUENCY_RARE;

    w->crawls = false;
    w->speculates = true;
    Stmt *stmt = nested(w, is_rare ? emit_serially : widen_emit, body, mask);
    if (w->crawls && !w->mask)
        stmt = with_coherent_version(w, body, mask, stmt);
    if (is_rare || needs_a_lane(w, body) ||
        (frequency < 1 && (w->crawls || cost_of(body) > SKIPPABLE_COST)))
        stmt = branch(w, wide_has_any(w, ir_var(w->arena, mask)), stmt, NULL,
                      is_rare ? frequency : 0.9);
    w->crawls |= crawled;
    put(w, stmt);
}

static void emit_if(Widener *w, Stmt *stmt)
{
    Arena *arena = w->arena;

    if (is_uniform(w, stmt->expr)) {
        Stmt *yes = nested(w, widen_emit, stmt->body, w->mask);
        put(w, branch(w, ir_clone_expr(arena, stmt->expr), yes,
                      nested(w, widen_emit, stmt->other, w->mask), stmt->frequency));
        return;
    }
    Expr *test = widen_truth(w, stmt->expr, w->gang->width);
    if (stmt->other)
        test = ir_var(arena, wide_bind(w, "test", test));
    emit_masked(w, stmt->body, test, stmt->frequency);
    if (stmt->other)
        emit_masked(w, stmt->other, wide_not(w, test), 0);
}

/* One round of a loop that lanes leave at different times. The mask is the loop's own. */
static void emit_round(Widener *w, Stmt *loop)
{
    Arena *arena = w->arena;

    put(w, ir_set(arena, w->mask, wide_active(w, widen_truth(w, loop->expr, w->gang->width))));
    put(w, branch(w, ir_unary(arena, OP_NOT, wide_has_any(w, ir_var(arena, w->mask))),
                  ir_stmt(arena, STMT_BREAK), NULL, 1 / cost_trips(loop)));
    widen_emit(w, loop->body);
    if (loop->other)
        widen_emit(w, loop->other);
}

static void emit_loop(Widener *w, Stmt *loop)
{
    Arena *arena = w->arena;
    Stmt *wide = NEW(arena, Stmt, .kind = STMT_LOOP, .source = loop->source, .text = loop->text,
                     .frequency = loop->frequency);
    Widener outer = *w;

    w->is_cold = false;
    w->streams = cost_trips(loop) >= LONG_TRIPS;

    if (is_uniform(w, loop->expr)) {
        wide->expr = ir_clone_expr(arena, loop->expr);
        wide->body = nested(w, widen_emit, loop->body, w->mask);
        wide->other = nested(w, widen_emit, loop->other, w->mask);
    } else {
        Expr *all = wide_splat(w, ir_int(arena, type_integer(w->gang->width, true), -1));
        Var *mask = wide_bind(w, "looping", w->mask ? ir_var(arena, w->mask) : all);
        w->speculates = true;
        wide->frequency = DIVERGENT_TRIPS * cost_trips(loop);
        wide->body = nested(w, emit_round, loop, mask);
    }
    w->is_cold = outer.is_cold;
    w->streams = outer.streams;
    put(w, wide);
}

static void emit_assignment(Widener *w, Stmt *stmt)
{
    const Var *var = ir_scalar_target(stmt);

    if (!var)
        widen_store(w, stmt->target, stmt->expr);
    else if (shape_of_var(w->gang, var).varies)
        assign(w, var, stmt->expr,
               widened_of(w, var)->mask != w->mask && !vars_contain(&w->gang->lockstep, var));
    else
        put(w,
            ir_set(w->arena, stmt->target->var, widen_lane(w, stmt->expr, ir_long(w->arena, 0))));
}

static void emit_block(Widener *w, const Stmt *block)
{
    for (size_t i = 0; i < block->list.count; i++) {
        Stmt *stmt = block->list.at[i], *next = block->list.at[MIN(i + 1, block->list.count - 1)];
        if (stmt->kind == STMT_DECL && ir_scalar_target(next) == stmt->var && !next->ordered &&
            shape_of_var(w->gang, stmt->var).varies && !ir_mentions(next->expr, stmt->var))
            declare(w, stmt->var, widen_for_variable(w, block->list.at[++i]->expr));
        else
            widen_emit(w, stmt);
    }
}

void widen_emit(Widener *w, Stmt *stmt)
{
    if (stmt->ordered && stmt->kind == STMT_IF) {
        widen_serially_if(w, widen_truth(w, stmt->expr, w->gang->width), stmt->body,
                          stmt->frequency);
    } else if (stmt->ordered || stmt->kind == STMT_EXPR) {
        widen_serially(w, stmt);
    } else if (stmt->kind == STMT_DECL) {
        if (shape_of_var(w->gang, stmt->var).varies)
            declare(w, stmt->var, NULL);
        else
            put(w, ir_clone(w->arena, stmt));
    } else if (stmt->kind == STMT_ASSIGN) {
        emit_assignment(w, stmt);
    } else if (stmt->kind == STMT_IF) {
        emit_if(w, stmt);
    } else if (stmt->kind == STMT_LOOP) {
        emit_loop(w, stmt);
    } else {
        emit_block(w, stmt);
    }
}

static bool computes_in_floating_point(Arena *arena, Stmt *stmt)
{
    ExprList nodes = ir_exprs_in(arena, stmt);
    FOR_EACH (node, nodes)
        if (node->kind >= EXPR_CAST && (node->type->kind == TYPE_FLOAT ||
                                        (node->arity && node->arg[0]->type->kind == TYPE_FLOAT)))
            return true;
    return false;
}

static bool has_long_loop(Arena *arena, Stmt *stmt)
{
    StmtList stmts = ir_stmts_in(arena, stmt);
    FOR_EACH (inner, stmts)
        if (inner->kind == STMT_LOOP && cost_trips(inner) >= LONG_TRIPS)
            return true;
    return false;
}

/* One gang, and the advance to the next. */
static void emit_gang(Widener *w, Strip strip)
{
    Arena *arena = w->arena;
    Expr *count = ir_long(arena, strip.lanes);
    Var *mask = NULL;

    if (strip.is_partial) {
        const Type *type = type_integer(w->gang->width, true);
        if (strip.skew)
            count = ir_binary(arena, OP_SUB, count, ir_var(arena, strip.skew));
        count = ir_binary(arena, OP_MIN, ir_var(arena, strip.left), count);
        count = ir_var(arena, wide_bind(w, "count", count));
        Expr *is_active =
            ir_binary(arena, OP_LT, ir_cast(arena, type, ir_var(arena, w->gang->lane)),
                      ir_cast(arena, type, count));
        mask = wide_bind(w, "mask", widen_truth(w, is_active, w->gang->width));
        w->speculates = true;
    }
    w->is_cold = has_long_loop(arena, w->gang->body);
    put(w, nested(w, widen_emit, w->gang->body, mask));
    FOR_EACH (induction, w->gang->inductions)
        put(w, ir_set(arena, induction.var,
                      induction_after(arena, &induction, ir_var(arena, induction.var),
                                      ir_clone_expr(arena, induction.stride),
                                      ir_clone_expr(arena, count))));
    put(w, ir_set(arena, strip.left, ir_binary(arena, OP_SUB, ir_var(arena, strip.left), count)));
}

Stmt *gang_widen(Gang *gang, Strip strip)
{
    Arena *arena = gang->arena;
    g_autoptr(GHashTable) widened = g_hash_table_new(NULL, NULL);
    Stmt *block = ir_block(arena);
    Widener w = {gang, arena, strip.lanes, widened, block, .mask = NULL};
    Stmt *loop = NEW(arena, Stmt, .kind = strip.skew ? STMT_IF : STMT_LOOP, .body = ir_block(arena),
                     .frequency = strip.frequency,
                     .expr = ir_binary(arena, OP_GE, ir_var(arena, strip.left),
                                       ir_long(arena, strip.is_partial ? 1 : strip.lanes)));

    loop->source = gang->source;
    loop->text =
        arena_printf(arena, "%s%d lanes", strip.is_partial ? "up to " : "", (int)strip.lanes);
    widen_emit(&w, gang->before);
    put(&w, loop);
    w.out = loop->body;
    emit_gang(&w, strip);
    w.out = block;
    widen_emit(&w, gang->after);
    if (w.speculates && !gang->licence->speculate_fenv &&
        computes_in_floating_point(arena, gang->body))
        return NULL;
    if (gang->after->list.count == 0)
        return block;
    return branch(&w, ir_clone_expr(arena, loop->expr), block, NULL, 1);
}
