/* Turns a loop into the code for one lane, in which every scalar that it assigns is its own. */
#include "Transform/vectorize/gang.h"

#include "Dependence/induction.h"

enum { BODY_SIZE_LIMIT = 6000 };

static bool calls_are_understood(Arena *arena, Stmt *body)
{
    ExprList nodes = ir_exprs_in(arena, body);
    FOR_EACH (node, nodes)
        if (node->kind == EXPR_CALL && !ir_calls(node, BUILTIN_PURE) &&
            !ir_calls(node, BUILTIN_MATH) && !ir_calls(node, BUILTIN_MEMSET) &&
            !ir_calls(node, BUILTIN_MEMCPY) && !logs_is_append(node))
            return false;
    return true;
}

static bool is_understood(Arena *arena, Stmt *loop)
{
    StmtList stmts = ir_stmts_in(arena, loop);
    FOR_EACH (stmt, stmts)
        if (arrays_declares(stmt) && stmt->expr)
            return false;
    return ir_exprs_in(arena, loop).count <= BODY_SIZE_LIMIT && !loop->tests_last &&
           !ir_early_exit(arena, loop);
}

static bool count_trips(Gang *gang, Stmt *loop, const ScalarList *scalars)
{
    Arena *arena = gang->arena;
    Count count = induction_count(arena, loop, scalars);

    if (!count.trips || count.may_wrap || !trips_fit_long(arena, loop))
        return false;
    gang->trips = count.trips;
    FOR_EACH (requirement, count.requirements)
        gang->trips = ir_select(arena, requirement, gang->trips, ir_long(arena, 0));
    return true;
}

/* Puts a variable that `block` declares in the place of `var`. */
static Var *shadow(Gang *gang, Stmt *block, Var *var, Expr *init)
{
    Var *own = ir_temporary(gang->arena, var->name, var->type);
    ir_substitute(gang->arena, gang->body, var, ir_var(gang->arena, own));
    ir_append(gang->arena, block, ir_decl(gang->arena, own, NULL));
    ir_append(gang->arena, block, init ? ir_set(gang->arena, own, init) : NULL);
    return own;
}

/* Each lane reduces on its own. The partial results are combined modulo 2^64, as they may overflow
 * where no running total of the original does. */
static void start_reduction(Gang *gang, const Scalar *scalar)
{
    Arena *arena = gang->arena;
    int64_t identity = scalar->op == OP_MUL ? 1 : scalar->op == OP_AND ? -1 : 0;
    Var *partial = shadow(gang, gang->before, scalar->var, ir_long(arena, identity));
    Expr *total = ir_cast(arena, &type_ulong, ir_var(arena, scalar->var));
    Stmt *combine =
        ir_set(arena, scalar->var, ir_binary(arena, scalar->op, total, ir_var(arena, partial)));

    combine->ordered = true;
    ir_append(arena, gang->after, combine);
}

static bool is_bounded_counter(const Stmt *loop, const Scalar *induction)
{
    return loop->expr->op == OP_LT && ir_is_int(induction->stride, 1) &&
           loop->expr->arg[0]->kind == EXPR_VAR && loop->expr->arg[0]->var == induction->var;
}

/* Returns the scalars that pass from one iteration to the next, or out of the loop. */
static VarList own_scalars(Gang *gang, const Stmt *loop, const ScalarList *scalars)
{
    Arena *arena = gang->arena;
    Stmt *whole = ir_block(arena);
    VarList carried = {0};

    FOR_EACH (scalar, *scalars) {
        Var *var = scalar.var;
        if (scalar.role == SCALAR_INDUCTION && var->type->size >= type_int.size) {
            scalar.wraps &= !is_bounded_counter(loop, &scalar);
            PUSH(arena, gang->inductions, scalar);
            shadow(gang, whole, var, ir_var(arena, var));
        } else if (scalar.role == SCALAR_REDUCTION && var->type->kind == TYPE_INT) {
            start_reduction(gang, &scalar);
        } else {
            PUSH(arena, carried, var);
            if (scalar.role == SCALAR_PRIVATE && scalar.always_assigned) {
                Var *own = shadow(gang, whole, var, NULL);
                ir_append(arena, gang->body, ir_set(arena, var, ir_var(arena, own)));
            }
        }
    }
    ir_append(arena, whole, gang->body);
    gang->body = whole;
    return carried;
}

static void simplify(Gang *gang)
{
    webs_split(gang->arena, gang->body);
    scope_propagate(gang->arena, gang->body);
}

static void note_moving(Gang *gang, Stmt *loop)
{
    Stmt *both = ir_block(gang->arena);
    ir_append(gang->arena, both, loop);
    ir_append(gang->arena, both, gang->body);
    gang->moving = ir_assigned_vars(gang->arena, both);
    PUSH(gang->arena, gang->moving, gang->lane);
}

bool gang_is_invariant(const Gang *gang, const Expr *expr)
{
    return !ir_mentions_any(expr, &gang->moving) && !structure_may_trap(expr);
}

/* Loads and stores are what vectors do worst, so as many as possible go. */
static void reduce_traffic(Gang *gang, const Stmt *loop)
{
    Arena *arena = gang->arena;
    VarList counters = {0};

    if (loop->vectors == 0)
        trips_unroll(arena, gang->body);
    simplify(gang);
    FOR_EACH (induction, gang->inductions)
        PUSH(arena, counters, induction.var);
    promote_memory(arena, gang->body, &counters);
    scope_narrow(arena, gang->body);
    promote_repeats(arena, gang->body);
    scope_narrow(arena, gang->body);
}

static void begin(Gang *gang, const Stmt *loop)
{
    Arena *arena = gang->arena;

    gang->source = loop->source;
    gang->lane = ir_temporary(arena, "lane", &type_long);
    gang->setup = ir_block(arena);
    gang->teardown = ir_block(arena);
    gang->before = ir_block(arena);
    gang->after = ir_block(arena);
    gang->body = ir_clone_fresh(arena, loop->body);
    structure_name_continue(arena, gang->body);
    ir_append(arena, gang->body, ir_clone_fresh(arena, loop->other));
}

bool gang_form(Gang *gang, const Stmt *original)
{
    Arena *arena = gang->arena;
    Stmt *loop = ir_clone(arena, original);
    ScalarList scalars = scalars_classify(arena, loop);

    gang->shapes = g_hash_table_new(NULL, NULL);
    if (!is_understood(arena, loop) || !count_trips(gang, loop, &scalars))
        return false;
    begin(gang, loop);
    VarList carried = own_scalars(gang, loop, &scalars);
    simplify(gang);
    note_moving(gang, loop);
    arrays_adopt(gang);
    if (!calls_are_understood(arena, gang->body))
        return false;
    reduce_traffic(gang, loop);
    structure_control(arena, gang->body, &gang->lockstep);
    webs_split(arena, gang->body);
    note_moving(gang, loop);
    if (loop->vectors == 0 && shape_analyse(gang))
        pack_rows(gang);
    note_moving(gang, loop);
    order_defer(gang, carried);
    note_moving(gang, loop);
    return shape_analyse(gang);
}

void gang_clear(Gang *gang)
{
    g_clear_pointer(&gang->shapes, g_hash_table_unref);
}
