/* A region's context: the one record through which its functions share variables. Arrays and
 * records are in it by address. Private to this folder. */
#ifndef PARCC_CODEGEN_CONTEXT_H
#define PARCC_CODEGEN_CONTEXT_H

#include "IR/print.h"
#include "Partition/region.h"

typedef struct Capture {
    Var *object;  /* the program's variable */
    Var *address; /* stands for its address */
} Capture;

typedef struct Context {
    Table *table;
    Arena *arena;
    VEC(Capture) captures;
    VarList members;
    Type *type;   /* once laid out */
    Var *pointer; /* to the context, in each function */
} Context;

/* A copy of `stmt` that reaches objects from outside through their addresses. */
Stmt *context_localize(Context *context, const Stmt *stmt);
/* Makes a member of each variable, but for `params`, that `body` reads before it assigns it. */
void context_add_inputs(Context *context, Stmt *body, VarList params);
/* Whether the site hands in, or takes back, the value of one of the program's scalars. */
bool context_is_input(const Context *context, const Var *var);
bool context_is_output(const Context *context, const Var *var);
/* Makes a member of each of those. */
void context_add_variables(Context *context);
/* `name` is the region's. */
void context_lay_out(Context *context, const char *name);

/* Appends the declaration of an empty context, and of `pointer` to it. */
void context_declare(const Context *context, Stmt *block);
Expr *context_member(const Context *context, const Var *var);
Stmt *context_store(const Context *context, Var *var);

/* A function of `params`, the first of which is the context, that declares the other free
 * variables of `body`, loads the members among them, and then runs it. */
Function *context_function(const Context *context, const char *name, const Type *result,
                           VarList params, Stmt *body);
/* Prints `name`_run, which does `body`, hands back the outputs and returns 1. */
void context_print_run(const Context *context, Printer *printer, const char *name, Stmt *body);

#endif
