/* The arrays that an iteration owns. Each lane gets a copy, and the copies are interleaved, so that
 * an element with a uniform subscript is one vector. */
#include "Partition/calls.h"
#include "Transform/vectorize/gang.h"

enum { STACK_BYTES_LIMIT = 256 << 10, HEAP_BYTES_LIMIT = 16 << 20 };

bool arrays_declares(const Stmt *stmt)
{
    return stmt->kind == STMT_DECL && stmt->var->storage == STORAGE_AUTO &&
           !type_is_scalar(stmt->var->type);
}

static const Var *array_of(const Expr *element)
{
    if (element->kind != EXPR_INDEX || !shape_lane_type(element->type))
        return NULL;
    do
        element = element->arg[0];
    while (element->kind == EXPR_INDEX && element->type->kind == TYPE_ARRAY);
    return element->kind == EXPR_VAR ? element->var : NULL;
}

bool arrays_is_interleaved(const Gang *gang, const Expr *lvalue)
{
    return vars_contain(&gang->interleaved, array_of(lvalue));
}

/* How often the body uses `var` other than to load or store an element. */
static int escapes(const Gang *gang, const Var *var)
{
    ExprList nodes = ir_exprs_in(gang->arena, gang->body);
    int count = 0;

    FOR_EACH (node, nodes) {
        count += node->kind == EXPR_VAR && node->var == var;
        count += node->kind == EXPR_ADDRESS && array_of(node->arg[0]) == var;
        count -= array_of(node) == var;
    }
    return count;
}

Var *arrays_new(Gang *gang, const char *name, const Type *element, Expr *bytes)
{
    Var *array = ir_temporary(gang->arena, name, type_array(gang->arena, element, -1));
    PUSH(gang->arena, gang->extents, (ArrayExtent){array, ir_long(gang->arena, 0), bytes});
    return array;
}

static Expr *uncast(Expr *expr)
{
    return expr->kind == EXPR_CAST ? uncast(expr->arg[0]) : expr;
}

static bool frees(const Stmt *stmt, const Var *pointer)
{
    return stmt->kind == STMT_EXPR && ir_calls(stmt->expr, BUILTIN_FREE) &&
           ir_is_scalar_var(uncast(stmt->expr->arg[0])) &&
           uncast(stmt->expr->arg[0])->var == pointer;
}

/* Whether the body uses `pointer` only to get storage, to index it, and to free it. */
static bool is_plain_array(const Gang *gang, const StmtList *stmts, const Var *pointer)
{
    int uses = 1;
    bool is_declared = false;

    FOR_EACH (stmt, *stmts) {
        uses += frees(stmt, pointer);
        is_declared |= stmt->kind == STMT_DECL && stmt->var == pointer;
    }
    return is_declared && escapes(gang, pointer) == uses;
}

/* See CodeGen/kernel.h. */
static bool is_scratch(const Expr *call)
{
    return ir_calls(call, BUILTIN_RUNTIME) && g_str_equal(call->function->name, "parcc_own");
}

static bool provides_storage(const Gang *gang, const Expr *call)
{
    if (!is_scratch(call) && !ir_calls(call, BUILTIN_STACK) && !ir_calls(call, BUILTIN_MALLOC))
        return false;
    for (size_t i = is_scratch(call); i < call->arity; i++)
        if (!gang_is_invariant(gang, call->arg[i]))
            return false;
    return true;
}

void arrays_adopt(Gang *gang)
{
    Arena *arena = gang->arena;
    StmtList stmts = ir_stmts_in(arena, gang->body);

    FOR_EACH (stmt, stmts) {
        const Var *pointer = ir_scalar_target(stmt);
        const Expr *call = pointer ? uncast(stmt->expr) : NULL;
        if (!call || !provides_storage(gang, call) || !is_plain_array(gang, &stmts, pointer))
            continue;
        Var *array = arrays_new(gang, pointer->name, pointer->type->base,
                                call->arg[is_scratch(call) ? 2 : 0]);
        if (is_scratch(call)) {
            gang->extents.at[gang->extents.count - 1].start = call->arg[1];
            gang->kept =
                gang->kept ? ir_binary(arena, OP_OR, gang->kept, call->arg[3]) : call->arg[3];
        }
        *stmt = *ir_decl(arena, array, NULL);
        FOR_EACH (other, stmts)
            if (frees(other, pointer))
                *other = *ir_block(arena);
        ir_substitute(arena, gang->body, pointer, ir_var(arena, array));
    }
}

typedef struct Interleaving {
    Gang *gang;
    const Var *var;
    Var *copies;
} Interleaving;

static const Type *with_lanes_last(Arena *arena, const Type *type, int64_t lanes)
{
    if (type->kind != TYPE_ARRAY)
        return type_array(arena, type, lanes);
    const Type *row = with_lanes_last(arena, type->base, lanes);
    return type->length < 0 ? type_pointer(arena, row) : type_array(arena, row, type->length);
}

static Expr *rebased(const Interleaving *in, Expr *lvalue)
{
    Arena *arena = in->gang->arena;
    return lvalue->kind == EXPR_VAR ? ir_var(arena, in->copies)
                                    : ir_index(arena, rebased(in, lvalue->arg[0]), lvalue->arg[1]);
}

static Expr *subscript_by_lane(Expr *expr, void *data)
{
    const Interleaving *in = data;
    Arena *arena = in->gang->arena;
    return array_of(expr) == in->var
               ? ir_index(arena, rebased(in, expr), ir_var(arena, in->gang->lane))
               : expr;
}

/* a[q] becomes a[q][lane]; or a[lane][q], if pointers may reach it. */
static Var *copy_for_lanes(Gang *gang, const Var *var, int64_t lanes)
{
    Arena *arena = gang->arena;
    bool interleaves = escapes(gang, var) == 0;
    Var *copies = ir_temporary(arena, var->name,
                               interleaves ? with_lanes_last(arena, var->type, lanes)
                                           : type_array(arena, var->type, lanes));

    if (interleaves) {
        ir_rewrite(gang->body, subscript_by_lane, &(Interleaving){gang, var, copies});
        PUSH(arena, gang->interleaved, copies);
    } else {
        ir_substitute(arena, gang->body, var,
                      ir_index(arena, ir_var(arena, copies), ir_var(arena, gang->lane)));
    }
    return copies;
}

static void allocate(Gang *gang, Var *copies, ArrayExtent extent, int64_t lanes)
{
    Arena *arena = gang->arena;
    Var *memory = ir_temporary(arena, "memory", type_pointer(arena, &type_char));
    Expr *size = ir_cast(arena, &type_ulong, extent.bytes);
    Expr *fits = ir_binary(arena, OP_LE, ir_clone_expr(arena, size),
                           ir_long(arena, HEAP_BYTES_LIMIT / lanes));
    Expr *unused = ir_binary(arena, OP_MUL, extent.start, ir_long(arena, lanes));

    gang->guard = gang->guard ? ir_binary(arena, OP_LOGICAL_AND, gang->guard, fits) : fits;
    ir_append(arena, gang->setup,
              ir_decl(arena, memory,
                      RUNTIME_CALL(arena, "parcc_alloc", &type_void_pointer, ir_long(arena, lanes),
                                   size, ir_int(arena, &type_int, 0))));
    ir_append(arena, gang->setup,
              ir_decl(arena, copies, ir_binary(arena, OP_SUB, ir_var(arena, memory), unused)));
    ir_append(arena, gang->teardown, RUNTIME_STMT(arena, "parcc_release", ir_var(arena, memory)));
}

bool arrays_privatize(Gang *gang, int64_t lanes)
{
    StmtList stmts = ir_stmts_in(gang->arena, gang->body);
    int64_t stack_bytes = 0;

    FOR_EACH (stmt, stmts) {
        if (!arrays_declares(stmt))
            continue;
        Var *copies = copy_for_lanes(gang, stmt->var, lanes);
        FOR_EACH (extent, gang->extents)
            if (extent.array == stmt->var)
                allocate(gang, copies, extent, lanes);
        if (stmt->var->type->size >= 0)
            ir_append(gang->arena, gang->setup, ir_decl(gang->arena, copies, NULL));
        stack_bytes += copies->type->size;
        *stmt = (Stmt){.kind = STMT_BLOCK};
    }
    return stack_bytes <= STACK_BYTES_LIMIT && (stack_bytes == 0 || shape_analyse(gang));
}
