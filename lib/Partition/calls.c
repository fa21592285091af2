/* The runtime's constants and types, as IR. */
#include "Partition/calls.h"

Expr *calls_verbatim(Arena *arena, const char *text, const Type *type)
{
    return NEW(arena, Expr, .kind = EXPR_FUNCTION, .type = type,
               .function = ir_builtin(arena, text, BUILTIN_RUNTIME, type));
}

Expr *calls_address_of(Arena *arena, const char *name)
{
    return calls_verbatim(arena, arena_printf(arena, "&%s", name), &type_void_pointer);
}

Expr *calls_nullary(Arena *arena, const char *name, const Type *result)
{
    return ir_call(arena, ir_builtin(arena, name, BUILTIN_RUNTIME, result), 0, NULL);
}

Stmt *calls_clear(Arena *arena, Var *var)
{
    Function *clear = ir_builtin(arena, "__builtin_memset", BUILTIN_MEMSET, &type_void_pointer);
    return ir_eval(arena, IR_CALL(arena, clear, ir_address(arena, ir_var(arena, var)),
                                  ir_int(arena, &type_int, 0), ir_long(arena, var->type->size)));
}

Stmt *calls_decline_if(Arena *arena, Expr *condition)
{
    Stmt *decline = ir_return(arena, ir_int(arena, &type_int, 0));
    return ir_is_int(condition, 0) ? NULL : ir_if(arena, condition, decline, NULL);
}

Expr *calls_mode(Arena *arena, int mode)
{
    static const struct {
        int flag;
        const char *name;
    } names[] = {{PARCC_READ, "READ"},
                 {PARCC_WRITE, "WRITE"},
                 {PARCC_FULL, "FULL"},
                 {PARCC_HOME, "HOME"},
                 {PARCC_LOOSE, "LOOSE"}};
    const char *text = "";
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (mode & names[i].flag)
            text = arena_printf(arena, "%s%sPARCC_%s", text, *text ? " | " : "", names[i].name);
    return calls_verbatim(arena, text, &type_int);
}

const Type *calls_handle_type(Arena *arena, const char *name)
{
    return type_pointer(arena, NEW(arena, Type, .kind = TYPE_RECORD, .size = -1, .name = name));
}

const Type *calls_dim_type(void)
{
    static Field fields[] = {
        {"stride", &type_long, offsetof(struct parcc_dim, stride), sizeof(long), -1},
        {"first", &type_long, offsetof(struct parcc_dim, first), sizeof(long), -1},
        {"last", &type_long, offsetof(struct parcc_dim, last), sizeof(long), -1},
    };
    static const Type type = {.kind = TYPE_RECORD,
                              .size = sizeof(struct parcc_dim),
                              .align = _Alignof(struct parcc_dim),
                              .name = "struct parcc_dim",
                              .fields = {fields, G_N_ELEMENTS(fields), 0}};
    return &type;
}
