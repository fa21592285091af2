/* An iteration is one cache line, so that the nodes' blocks are much like their blocks of rows. */
#include "Transform/bulk.h"

#include "IR/query.h"
#include "Partition/calls.h"

enum { LINE = 64 };

static bool is_shareable(const Table *table, const Stmt *stmt, bool copies)
{
    bool reached[2] = {false, !copies};
    FOR_EACH (access, table_statement(table, stmt)->accesses) {
        if (access->array->is_local)
            return false;
        reached[!access->is_write && access->expr == stmt->expr->arg[1]] = true;
    }
    return reached[0] && reached[1];
}

static Var *let(Arena *arena, Stmt *block, const char *name, const Type *type, Expr *value)
{
    Var *var = ir_temporary(arena, name, type);
    ir_append(arena, block, ir_decl(arena, var, value));
    return var;
}

static Expr *line_start(Arena *arena, Var *line)
{
    return ir_binary(arena, OP_MUL, ir_var(arena, line), ir_long(arena, LINE));
}

/* The chunk's part of `size` bytes from `pointer`. */
static Stretch part_of(Arena *arena, const Step *step, Var *pointer, Var *size, int mode)
{
    Expr *end = ir_binary(arena, OP_MIN, line_start(arena, step->end), ir_var(arena, size));
    return (Stretch){
        ir_binary(arena, OP_ADD, ir_var(arena, pointer), line_start(arena, step->first)),
        ir_binary(arena, OP_SUB, end, line_start(arena, step->first)), mode};
}

Stmt *bulk_step(Table *table, Stmt *stmt)
{
    Arena *arena = table->arena;
    Expr *call = stmt->expr;
    if (stmt->kind != STMT_EXPR || !ir_calls(call, BUILTIN_NONE))
        return NULL;
    const char *name = call->function->name;
    bool copies = g_str_equal(name, "__builtin_memcpy");
    if (!(copies || g_str_equal(name, "__builtin_memset")) || !is_shareable(table, stmt, copies))
        return NULL;

    const Type *bytes = type_pointer(arena, &type_char);
    Stmt *host = ir_block(arena);
    Var *to = let(arena, host, "to", bytes, call->arg[0]);
    Var *from = let(arena, host, "from", copies ? bytes : &type_int, call->arg[1]);
    Var *size = let(arena, host, "size", &type_long, call->arg[2]);
    Expr *padded = ir_binary(arena, OP_ADD, ir_var(arena, size), ir_long(arena, LINE - 1));
    Step *step =
        NEW(arena, Step, .location = call->location, .lower = ir_long(arena, 0),
            .upper = ir_binary(arena, OP_DIV, padded, ir_long(arena, LINE)),
            .first = ir_temporary(arena, "first", &type_long),
            .end = ir_temporary(arena, "end", &type_long), .kernel = ir_block(arena),
            .work = ir_binary(arena, OP_DIV, ir_var(arena, size), ir_long(arena, type_long.size)));
    Stretch written = part_of(arena, step, to, size, PARCC_WRITE | PARCC_FULL);
    Expr *source = ir_var(arena, from);

    PUSH(arena, step->stretches, written);
    if (copies) {
        PUSH(arena, step->stretches, part_of(arena, step, from, size, PARCC_READ));
        source = step->stretches.at[1].start;
    }
    Function *function =
        ir_builtin(arena, name, copies ? BUILTIN_MEMCPY : BUILTIN_MEMSET, call->type);
    ir_append(arena, step->kernel,
              ir_clone(arena, ir_eval(arena, IR_CALL(arena, function, written.start, source,
                                                     written.bytes))));
    ir_append(arena, host, NEW(arena, Stmt, .kind = STMT_SPLIT, .step = step));
    return host;
}
