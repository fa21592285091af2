/* An access `a[i]` becomes `*parcc_touch(&a[i])`, which needs no analysis and is always exact. It
 * is also slow, so a loop that calls no region has a plain copy too. That takes over once all data
 * is at home, which the runtime sees to if the touches are many. */
#include "Transform/announce.h"

#include "IR/query.h"
#include "Partition/calls.h"
#include "Transform/bulk.h"

typedef struct Announcer {
    Arena *arena;
    const Nest *nest;
    VarList own; /* declared in the driver, and out of any other rank's reach */
    BulkList bulks;
} Announcer;

static Expr *uncast(Expr *expr)
{
    return expr && expr->kind == EXPR_CAST ? expr->arg[0] : expr;
}

/* Locals. */

typedef struct Gathering {
    Arena *arena;
    StmtList stmts;
} Gathering;

static const Type local_type = {.kind = TYPE_RECORD,
                                .size = sizeof(struct parcc_local),
                                .align = _Alignof(struct parcc_local),
                                .name = "struct parcc_local"};

/* Room for `bytes`, in a slot that `front` declares and `back` frees. */
static Expr *room_for(Arena *arena, Expr *bytes, Stmt *front, Stmt *back)
{
    Var *slot = ir_temporary(arena, "local", &local_type);
    ir_append(arena, front, ir_decl(arena, slot, NULL));
    ir_append(arena, front, calls_clear(arena, slot));
    ir_append(arena, back,
              RUNTIME_STMT(arena, "parcc_resize", ir_address(arena, ir_var(arena, slot)),
                           ir_long(arena, -1)));
    return RUNTIME_CALL(arena, "parcc_local", &type_void_pointer,
                        ir_address(arena, ir_var(arena, slot)), ir_cast(arena, &type_long, bytes));
}

/* Leaves out the loops that call nothing, whose locals no other code can see. */
static bool gather_exposed(Stmt *stmt, void *data)
{
    Gathering *gathering = data;
    ExprList exprs = stmt->kind == STMT_LOOP ? ir_exprs_in(gathering->arena, stmt) : (ExprList){0};
    bool is_exposed = stmt->kind != STMT_LOOP;

    FOR_EACH (expr, exprs)
        is_exposed |= ir_calls(expr, BUILTIN_NONE) || normal_moves_much(expr);
    PUSH(gathering->arena, gathering->stmts, stmt);
    return is_exposed;
}

/* A node may hold an object for longer than its scope lasts, so none can be on the stack. */
static void move_locals(Arena *arena, Stmt *body, Stmt *front, Stmt *back)
{
    Gathering gathering = {.arena = arena};
    ir_walk(body, gather_exposed, &gathering);
    FOR_EACH (stmt, gathering.stmts) {
        Expr *value = uncast(stmt->expr);
        Var *var = stmt->var;
        if (value && ir_calls(value, BUILTIN_STACK)) {
            *value = *ir_cast(arena, value->type, room_for(arena, value->arg[0], front, back));
        } else if (stmt->kind == STMT_DECL && var->escapes && var->storage == STORAGE_AUTO) {
            Var *pointer = ir_temporary(arena, var->name, type_pointer(arena, var->type));
            Expr *room = room_for(arena, ir_long(arena, var->type->size), front, back);
            ir_append(arena, front, ir_decl(arena, pointer, room));
            ir_substitute(arena, body, var,
                          ir_index(arena, ir_var(arena, pointer), ir_long(arena, 0)));
            *stmt = (Stmt){.kind = STMT_BLOCK};
        }
    }
}

/* Expressions. */

static bool may_be_away(const Announcer *announcer, const Expr *place)
{
    const Var *root = ir_root_var(place);
    if (!root)
        return ir_is_memory(place);
    if (root->is_const || vars_contain(&announcer->own, root))
        return false;
    return root->escapes || !type_is_scalar(root->type);
}

/* `size` is -1 for the whole object. */
static Expr *touched_pointer(Arena *arena, Expr *pointer, int64_t size, int mode)
{
    return ir_cast(arena, pointer->type,
                   RUNTIME_CALL(arena, "parcc_touch", &type_void_pointer,
                                ir_cast(arena, &type_void_pointer, pointer), ir_long(arena, size),
                                calls_mode(arena, mode)));
}

static Expr *touched(Arena *arena, Expr *place, int mode)
{
    if (place->kind == EXPR_MEMBER && place->field->bits >= 0) {
        place->arg[0] = touched(arena, place->arg[0], mode);
        return place;
    }
    return ir_index(arena,
                    touched_pointer(arena, ir_address(arena, place), place->type->size, mode),
                    ir_long(arena, 0));
}

/* Argument `i`, with what the C library does through it. */
static Expr *touched_argument(Arena *arena, const Expr *call, size_t i)
{
    Expr *arg = call->arg[i];
    Effect effect = ir_effect(call, i);
    if ((!effect.reads && !effect.writes) || normal_moves_much(call))
        return arg;
    int64_t size = !ir_calls(call, BUILTIN_NONE)                      ? call->arg[2]->integer
                   : effect.pointee_only && arg->type->base->size > 1 ? arg->type->base->size
                                                                      : -1;
    return touched_pointer(arena, arg, size, effect.writes ? PARCC_WRITE : PARCC_READ);
}

/* `mode` is 0 for an lvalue of which only the address matters. */
static Expr *announced(const Announcer *announcer, Expr *expr, int mode)
{
    bool is_place = expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER;
    bool is_announced = mode && may_be_away(announcer, expr);

    for (size_t i = 0; i < expr->arity; i++) {
        bool is_read = is_place ? type_is_scalar(expr->arg[i]->type) : expr->kind != EXPR_ADDRESS;
        expr->arg[i] = announced(announcer, expr->arg[i], is_read ? PARCC_READ : 0);
        if (expr->kind == EXPR_CALL)
            expr->arg[i] = touched_argument(announcer->arena, expr, i);
    }
    return is_announced ? touched(announcer->arena, expr, mode) : expr;
}

/* Statements. */

/* calloc clears, and free gives up, a block of which other nodes may have copies. */
static void announce_heap(Arena *arena, Stmt *stmt)
{
    Expr *call = uncast(stmt->expr);
    if (call && ir_calls(call, BUILTIN_FREE))
        call->arg[0] = RUNTIME_CALL(arena, "parcc_discard", &type_void_pointer, call->arg[0]);
    else if (call && ir_calls(call, BUILTIN_CALLOC))
        stmt->expr = ir_cast(arena, stmt->expr->type,
                             RUNTIME_CALL(arena, "parcc_discard", &type_void_pointer, call));
}

static void announce_own(Announcer *announcer, Stmt *stmt)
{
    if (stmt->kind == STMT_DECL)
        return;
    if (stmt->target)
        stmt->target = announced(announcer, stmt->target, PARCC_WRITE);
    if (stmt->expr)
        stmt->expr = announced(announcer, stmt->expr, PARCC_READ);
    if (stmt->kind == STMT_EXPR && normal_moves_much(stmt->expr))
        stmt->expr =
            bulk_call(announcer->arena, &announcer->bulks, stmt->expr,
                      ir_calls(stmt->expr, BUILTIN_MEMCPY), announcer->nest->loop->location);
    announce_heap(announcer->arena, stmt);
}

static bool calls_region(const Announcer *announcer, Stmt *stmt)
{
    ExprList exprs = ir_exprs_in(announcer->arena, stmt);
    FOR_EACH (expr, exprs)
        FOR_EACH (region, announcer->nest->regions)
            if (expr->kind == EXPR_CALL && expr->function == region)
                return true;
    return false;
}

/*     at_home = !parcc_away;
 *     if (!at_home) while (test) { if (!parcc_away) { at_home = 1; break; } announced body }
 *     if (at_home) while (test) body */
static void version_loop(Announcer *announcer, Stmt *loop)
{
    Arena *arena = announcer->arena;
    Stmt *plain = ir_clone_fresh(arena, loop), *slow = arena_copy(arena, loop, sizeof *loop);
    Stmt *block = ir_block(arena), *body = ir_block(arena), *leave = ir_block(arena);
    Var *at_home = ir_temporary(arena, "at_home", &type_int);
    Expr *is_back = ir_unary(arena, OP_NOT, calls_verbatim(arena, "parcc_away", &type_int));
    StmtList stmts = ir_stmts_in(arena, slow);

    FOR_EACH (stmt, stmts)
        announce_own(announcer, stmt);
    ir_append(arena, leave, ir_set(arena, at_home, ir_long(arena, 1)));
    ir_append(arena, leave, ir_stmt(arena, STMT_BREAK));
    ir_append(arena, body, ir_if(arena, ir_clone_expr(arena, is_back), leave, NULL));
    ir_append(arena, body, slow->body);
    slow->body = body;
    ir_append(arena, block, ir_decl(arena, at_home, is_back));
    ir_append(arena, block,
              ir_if(arena, ir_unary(arena, OP_NOT, ir_var(arena, at_home)), slow, NULL));
    ir_append(arena, block, ir_if(arena, ir_var(arena, at_home), plain, NULL));
    *loop = *block;
}

static bool announce_stmt(Stmt *stmt, void *data)
{
    Announcer *announcer = data;
    if (stmt->kind == STMT_LOOP && !calls_region(announcer, stmt)) {
        version_loop(announcer, stmt);
        return false;
    }
    announce_own(announcer, stmt);
    return true;
}

BulkList announce_accesses(Arena *arena, Nest *nest)
{
    Stmt *front = ir_block(arena), *back = ir_block(arena);
    Announcer announcer = {.arena = arena, .nest = nest};

    move_locals(arena, nest->body, front, back);
    announcer.own = ir_declared_vars(arena, nest->body);
    ir_walk(nest->body, announce_stmt, &announcer);
    ir_append(arena, front, nest->body);
    ir_append(arena, front, back);
    nest->body = front;
    return announcer.bulks;
}
