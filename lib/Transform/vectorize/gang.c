/* Turns a loop into the code for one lane, in which every scalar that it assigns is its own. */
#include "Transform/vectorize/gang.h"

#include "Dependence/induction.h"

enum { BODY_SIZE_LIMIT = 6000, PRIVATE_BYTES_LIMIT = 256 * 1024 };

static bool is_local_aggregate(const Stmt *stmt)
{
    return stmt->kind == STMT_DECL && stmt->var->storage == STORAGE_AUTO &&
           !type_is_scalar(stmt->var->type);
}

static bool is_understood(Arena *arena, Stmt *loop)
{
    StmtList stmts = ir_stmts_in(arena, loop);
    ExprList nodes = ir_exprs_in(arena, loop);
    size_t calls = 0;

    FOR_EACH (node, nodes)
        calls += node->kind == EXPR_CALL && !ir_calls(node, BUILTIN_PURE) &&
                 !ir_calls(node, BUILTIN_MATH) && !ir_calls(node, BUILTIN_MEMSET) &&
                 !ir_calls(node, BUILTIN_MEMCPY);
    FOR_EACH (stmt, stmts) {
        calls -= ir_is_logged(stmt);
        if (is_local_aggregate(stmt) && stmt->expr)
            return false;
    }
    return calls == 0 && nodes.count <= BODY_SIZE_LIMIT && !loop->tests_last &&
           !ir_early_exit(arena, loop);
}

static bool count_trips(Gang *gang, Stmt *loop, const ScalarList *scalars)
{
    Arena *arena = gang->arena;
    Count count = induction_count(arena, loop, scalars);

    if (!count.trips || count.may_wrap)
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

bool gang_form(Gang *gang, const Stmt *original)
{
    Arena *arena = gang->arena;
    Stmt *loop = ir_clone(arena, original);
    ScalarList scalars = scalars_classify(arena, loop);
    VarList counters = {0};

    gang->shapes = g_hash_table_new(NULL, NULL);
    if (!is_understood(arena, loop) || !count_trips(gang, loop, &scalars))
        return false;
    gang->source = loop->source;
    gang->lane = ir_temporary(arena, "lane", &type_long);
    gang->before = ir_block(arena);
    gang->after = ir_block(arena);
    gang->body = ir_clone_fresh(arena, loop->body);
    structure_name_continue(arena, gang->body);
    ir_append(arena, gang->body, ir_clone_fresh(arena, loop->other));
    VarList carried = own_scalars(gang, loop, &scalars);

    simplify(gang);
    if (loop->vectors == 0)
        trips_unroll(arena, gang->body);
    simplify(gang);
    FOR_EACH (induction, gang->inductions)
        PUSH(arena, counters, induction.var);
    promote_memory(arena, gang->body, &counters);
    promote_repeats(arena, gang->body);
    scope_narrow(arena, gang->body);
    structure_control(arena, gang->body, &gang->lockstep);
    webs_split(arena, gang->body);
    note_moving(gang, loop);
    order_defer(gang, carried);
    note_moving(gang, loop);
    return shape_analyse(gang);
}

typedef struct Privatization {
    Gang *gang;
    const Var *var;
    Var *copies;
    size_t mentions, elements;
} Privatization;

static bool is_element(const Expr *expr, const Var *var)
{
    if (expr->kind != EXPR_INDEX || !shape_lane_type(expr->type))
        return false;
    while (expr->kind == EXPR_INDEX && expr->arg[0]->type->kind == TYPE_ARRAY)
        expr = expr->arg[0];
    return expr->kind == EXPR_VAR && expr->var == var;
}

static bool count_uses(Expr *expr, void *data)
{
    Privatization *p = data;
    p->mentions += expr->kind == EXPR_VAR && expr->var == p->var;
    p->mentions += expr->kind == EXPR_ADDRESS && is_element(expr->arg[0], p->var);
    p->elements += is_element(expr, p->var);
    return true;
}

static const Type *with_lanes_last(Arena *arena, const Type *type, int64_t lanes)
{
    return type->kind == TYPE_ARRAY
               ? type_array(arena, with_lanes_last(arena, type->base, lanes), type->length)
               : type_array(arena, type, lanes);
}

static Expr *rebased(const Privatization *p, Expr *lvalue)
{
    Arena *arena = p->gang->arena;
    return lvalue->kind == EXPR_VAR ? ir_var(arena, p->copies)
                                    : ir_index(arena, rebased(p, lvalue->arg[0]), lvalue->arg[1]);
}

static Expr *subscript_by_lane(Expr *expr, void *data)
{
    const Privatization *p = data;
    Arena *arena = p->gang->arena;
    return is_element(expr, p->var)
               ? ir_index(arena, rebased(p, expr), ir_var(arena, p->gang->lane))
               : expr;
}

/* a[q] becomes a[q][lane], so that it is one vector; or a[lane][q] if pointers may reach it. */
static Var *privatize(Gang *gang, const Var *var, int64_t lanes)
{
    Arena *arena = gang->arena;
    Privatization p = {.gang = gang, .var = var};

    ir_walk_exprs(gang->body, count_uses, &p);
    if (p.mentions == p.elements) {
        p.copies = ir_temporary(arena, var->name, with_lanes_last(arena, var->type, lanes));
        ir_rewrite(gang->body, subscript_by_lane, &p);
        PUSH(arena, gang->per_lane, p.copies);
    } else {
        p.copies = ir_temporary(arena, var->name, type_array(arena, var->type, lanes));
        ir_substitute(arena, gang->body, var,
                      ir_index(arena, ir_var(arena, p.copies), ir_var(arena, gang->lane)));
    }
    return p.copies;
}

bool gang_privatize(Gang *gang, int64_t lanes)
{
    StmtList stmts = ir_stmts_in(gang->arena, gang->body);
    int64_t bytes = 0;

    FOR_EACH (stmt, stmts)
        if (is_local_aggregate(stmt)) {
            bytes += stmt->var->type->size * lanes;
            ir_append(gang->arena, gang->before,
                      ir_decl(gang->arena, privatize(gang, stmt->var, lanes), NULL));
            *stmt = (Stmt){.kind = STMT_BLOCK};
        }
    return bytes <= PRIVATE_BYTES_LIMIT && (bytes == 0 || shape_analyse(gang));
}

void gang_clear(Gang *gang)
{
    g_clear_pointer(&gang->shapes, g_hash_table_unref);
}
