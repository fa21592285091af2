/* The runtime's constants and types, as IR. */
#include "Partition/calls.h"

Expr *calls_verbatim(Arena *arena, const char *text, const Type *type)
{
    return NEW(arena, Expr, .kind = EXPR_FUNCTION, .type = type,
               .function = ir_builtin(arena, text, BUILTIN_RUNTIME, type));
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
