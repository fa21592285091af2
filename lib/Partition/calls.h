/* Building calls to the runtime (runtime/itermap/abi.h). */
#ifndef PARCC_PARTITION_CALLS_H
#define PARCC_PARTITION_CALLS_H

#include "IR/build.h"
#include "itermap/abi.h"

#define RUNTIME_CALL(arena, name, result, ...)                                                     \
    IR_CALL(arena, ir_builtin(arena, name, BUILTIN_RUNTIME, result), __VA_ARGS__)
#define RUNTIME_STMT(arena, name, ...)                                                             \
    ir_eval(arena, RUNTIME_CALL(arena, name, &type_void, __VA_ARGS__))

/* An expression that is printed as `text`: a constant of the runtime, or a generated object. */
Expr *calls_verbatim(Arena *arena, const char *text, const Type *type);
/* The address of a generated object. */
Expr *calls_address_of(Arena *arena, const char *name);
Expr *calls_nullary(Arena *arena, const char *name, const Type *result);
/* Sets all the bytes of a variable to 0. */
Stmt *calls_clear(Arena *arena, Var *var);
/* `if (condition) return 0;`, with which a region leaves the loop to the original; or NULL. */
Stmt *calls_decline_if(Arena *arena, Expr *condition);
/* The names of a set of PARCC_READ and its fellows. */
Expr *calls_mode(Arena *arena, int mode);

/* A pointer to one of the runtime's structures, such as "struct parcc_log". */
const Type *calls_handle_type(Arena *arena, const char *name);
const Type *calls_dim_type(void);

#endif
