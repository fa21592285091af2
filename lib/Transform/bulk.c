/* The runtime has the kernel and the footprint, so a call needs only a descriptor of its own. */
#include "Transform/bulk.h"

#include "IR/query.h"
#include "Partition/calls.h"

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

Expr *bulk_call(Arena *arena, BulkList *bulks, const Expr *call, bool copies, Location location)
{
    Expr *site = calls_verbatim(arena, "", &type_void_pointer);
    Expr *from = ir_cast(arena, copies ? &type_void_pointer : &type_int, call->arg[1]);

    PUSH(arena, *bulks, (Bulk){site->function, call->location.file ? call->location : location});
    return RUNTIME_CALL(arena, copies ? "parcc_copy" : "parcc_fill", &type_void, site,
                        ir_cast(arena, &type_void_pointer, call->arg[0]), from,
                        ir_cast(arena, &type_long, call->arg[2]));
}

Stmt *bulk_step(Region *region, const Stmt *stmt)
{
    Table *table = region->table;
    const Expr *call = stmt->expr;
    if (stmt->kind != STMT_EXPR || !ir_calls(call, BUILTIN_NONE))
        return NULL;
    const char *name = call->function->name;
    bool copies = g_str_equal(name, "__builtin_memcpy");
    if (!(copies || g_str_equal(name, "__builtin_memset")) || !is_shareable(table, stmt, copies))
        return NULL;
    return ir_eval(table->arena,
                   bulk_call(table->arena, &region->bulks, call, copies, region->source->location));
}
