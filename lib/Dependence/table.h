/* The Iteration Space Table of a nest: its loops, statements, arrays and accesses, as isl sets.
 *
 * Every integer that the table speaks of is a Symbol, and is an isl *parameter* whose id points to
 * it. A statement's domain is thus a parameter set, and an access is a set of array elements:
 *
 *     for (i = 1; i < n; i++) a[i*m + 2] = 0;      [n, i] -> { a[i, 2] : 1 <= i < n }
 *
 * table_domain and table_relation turn the counters into set dimensions.
 *
 * Everything here holds provided that the region's guard passes (Partition/footprint.h): distinct
 * arrays, and distinct rows, do not overlap if one is written; distinct subscripts name distinct
 * bytes; and no value that was taken to be affine wraps around. */
#ifndef PARCC_DEPENDENCE_TABLE_H
#define PARCC_DEPENDENCE_TABLE_H

#include "Dependence/poly.h"
#include "Dependence/scalars.h"
#include "Frontend/normal.h"

#include <glib.h>
#include <isl/aff.h>
#include <isl/map.h>
#include <isl/set.h>

/* The guard bounds every invariant by this, so that sums of them fit in a long. */
#define TABLE_MAGNITUDE (INT64_C(1) << 56)

typedef struct Loop Loop;
typedef struct Array Array;
typedef struct Statement Statement;
typedef VEC(Access *) AccessList;

typedef enum SymbolKind {
    SYMBOL_INVARIANT, /* the same throughout the nest; `var` holds it once the region is entered */
    SYMBOL_COUNTER,   /* counts the iterations of `scope`, upwards by one; `var` is a long */
    SYMBOL_OPAQUE,    /* unknown, and may change with each iteration of `scope` */
} SymbolKind;

typedef struct Symbol {
    SymbolKind kind;
    Var *var;
    Loop *scope;
    Expr *definition; /* what it stands for, if it is not simply a variable of the program */
    isl_id *id;
    Access *load;      /* of an opaque pointer that was read from memory */
    bool is_parameter; /* isl has reasoned about it */
    isl_set *range;    /* what is known of an opaque symbol's value, or NULL */
    bool is_rewritten; /* `write_back` may store to its definition */
    Stmt *allocation;  /* of an opaque pointer to fresh memory */
} Symbol;

/* The values of an integer that a loop changes in no known way. */
typedef struct Recurrence {
    Expr *start; /* on entry */
    Expr *top;   /* when an iteration begins... */
    Expr *next;  /* ...and when it ends */
    Expr *exit;
} Recurrence;

struct Loop {
    Stmt *stmt;
    Loop *parent;
    int depth; /* 0 for the outermost */
    Symbol *counter;
    Var *primary; /* the variable that equals the counter at the top of each iteration, if any */
    ScalarList scalars;
    /* The counter runs over [first, end). `end` is NULL unless the condition fixes it in advance.
     */
    Expr *first, *end;
    bool exits_early; /* by a break or a goto */
    VEC(Recurrence) recurrences;
    isl_set *entry;  /* where the loop is reached */
    isl_set *domain; /* where its body runs */
    Symbol *trips;   /* opaque: how many iterations start, unless `end` alone decides that */
    isl_set *holds;  /* `domain`, were `trips` no limit */
};

/* An assignment, a call, or the condition of an if or a loop. */
struct Statement {
    Stmt *stmt;
    Loop *loop; /* the innermost around it, or NULL; a loop's condition is inside that loop */
    isl_id *id; /* S<n>, pointing here */
    isl_set *domain;
    bool exact;          /* it runs at every point of `domain`, which has no opaque symbol */
    AccessList accesses; /* to memory; scalars are not included */
};

/* Element [s0, s1...] lies at base + s0 * strides[0] + s1 * strides[1] + ... bytes. An array that
 * is reached through a table of pointers has the table's subscripts first, and no base. */
struct Array {
    const char *name;
    isl_id *id;   /* pointing here */
    Var *var;     /* the variable that it is, or is part of, if any */
    Expr *base;   /* an invariant pointer; NULL for rows and for arrays local to the nest */
    Expr *plane;  /* if `base` is pointer + plane, in bytes; it may then lie outside the object */
    Array *table; /* holds the pointers to the rows */
    size_t row_dims;   /* how many subscripts select the row */
    ExprList strides;  /* invariant longs, one for each of the other subscripts */
    VEC(Term) lengths; /* each stride over the next; 0 where that is not whole */
    int64_t size;     /* of an element, which is also the last stride; an access may span several */
    bool is_local;    /* declared or allocated inside the nest... */
    Loop *scope;      /* ...afresh in each iteration of this loop */
    Stmt *allocation; /* by this statement, unless it is a variable */
    const Array *result; /* a written array that this one may be after all, as in f(x, x) */
    bool written;
    bool confined; /* its accesses are only guessed to stay in a window (window.h) */
    bool permuted; /* a table whose rows change places between the inner loops */
    bool measured; /* the guard checks each iteration's range, and not that subscripts are distinct
                    */
    AccessList accesses;
};

struct Access {
    Array *array;
    Statement *statement;
    Expr *expr;   /* the lvalue, whose `read` or `write` points here; or a pointer... */
    bool by_call; /* ...that is given to a call */
    bool is_write;
    bool exact;        /* the subscripts have no opaque symbol */
    bool partial;      /* a write that leaves some bits of its elements alone */
    isl_set *elements; /* within the statement's domain */
    /* Fewer than `elements` if the guard cannot tell that subscripts name distinct bytes. */
    isl_set *addressed;
    isl_set *domain; /* where it happens, which a ?: may narrow */
};

/* A value that was taken not to wrap around: sum of strides[k] * s[k], for s in `subscripts`. */
typedef struct Assumption {
    ExprList strides;
    isl_set *subscripts;
    int64_t least, greatest;
} Assumption;

typedef struct Table {
    Arena *arena;
    isl_ctx *isl;
    Nest *nest;
    const struct Table *original; /* of the nest as it was written, if this one is rewritten */
    VEC(Symbol *) symbols;
    VEC(Loop *) loops;           /* in source order */
    VEC(Statement *) statements; /* likewise */
    VEC(Array *) arrays;
    VEC(Assumption) assumptions;
    ExprList conditions; /* on invariants; these must hold too */
    VarList free;        /* the program's variables that the nest uses... */
    VarList inputs;      /* ...and those of them whose values or addresses it needs on entry */
    VarList assigned;    /* by the nest */
    VarList constants;
    StmtList write_back; /* must follow the nest, which keeps some members in variables */
    /* It prints, or calls a helper that writes: statements that no pass may copy, drop or reorder
     * on the strength of their accesses alone. */
    bool has_effects;
    StmtList traps; /* error exits that no guard can rule out; these count as effects */
    /* Reads through pointers that cannot be traced. Their arrays pass for local ones, which holds
     * if nothing writes them; that is for the kernel to check. These count as effects too. */
    AccessList chased;
    VEC(isl_set *) kept;
    GHashTable *index; /* Var -> Symbol, and Stmt -> Statement */
} Table;

/* Prepares the nest (hoist.h) and annotates it: each EXPR_VAR that is read gets its `value` in
 * terms of symbols. Returns NULL on refusal. */
Table *table_build(Arena *arena, isl_ctx *isl, Nest *nest, Refusal *refusal);
/* The table of a rewritten copy of the nest of `old`, which touches the same elements, and besides
 * them only scratch memory. It has the same invariants. Its guard includes the original table's, on
 * which the rewriting may rest, so that table must outlive it. NULL on failure. */
Table *table_revise(const Table *old, Nest *nest);
__isl_null Table *table_free(Table *table);
/* Makes `set` last as long as the table. */
isl_set *table_keep(Table *table, __isl_take isl_set *set);

/* Refuses on account of isl's last error: its budget ran out, or parcc misused it. */
bool table_refuse_error(isl_ctx *isl, Refusal *refusal, Location location);

/* Whether a matrix seems to be indexed as one long row too, so that the guard may well fail. */
bool table_mixes_shapes(const Table *table);
/* Whether the table holds only if kernels check it (Transform/speculate.h). */
bool table_needs_checks(const Table *table);
bool table_chases(const Table *table); /* the nest or one of its helpers */

Loop *table_loop(const Table *table, const Stmt *loop);
Statement *table_statement(const Table *table, const Stmt *stmt);
Symbol *table_symbol(const Table *table, const Var *var); /* NULL if it is not one */
/* -1 unless the loop always runs the same, constant, number of times. */
int64_t table_constant_trips(const Table *table, const Loop *loop);
/* Of the variables that `loop` uses, those that code after it may read. */
VarList table_live_after(const Table *table, const Loop *loop);
Location access_location(const Access *access);
bool loop_contains(const Loop *outer, const Loop *inner); /* or is; NULL contains everything */

/* { S[counters, outermost first] } and { S[counters] -> A[subscripts] }, with opaque symbols
 * projected out and invariants left as parameters. */
__isl_give isl_set *table_domain(const Table *table, const Statement *statement);
__isl_give isl_map *table_relation(const Table *table, const Access *access);

/* A copy in which each integer or pointer variable that is a known function of counters and
 * invariants is replaced by that function. The assignments to such variables may then be dead. */
Expr *table_closed_form(const Table *table, const Expr *expr);

/* Projects out of `set` each symbol that changes within `scope`, but for `kept`. */
__isl_give isl_set *table_project(__isl_take isl_set *set, const Loop *scope, const Symbol *kept);
bool table_has_opaque(__isl_keep isl_set *set);
/* Whether `value`, in terms of symbols, is the same throughout the nest. */
bool table_is_invariant(const Table *table, const Expr *value);
bool table_is_opaque(const Table *table, const Expr *value); /* it has an opaque symbol */
/* A small constant array that generated code declares for itself. Its accesses are not listed. */
bool table_is_constant(const Table *table, const Var *var);

/* The invariant symbol that stands for `var`, a long of a generated loop; made on first use. */
Symbol *table_parameter(Table *table, Var *var);
/* A symbol, as a function of the parameters. */
__isl_give isl_pw_aff *table_parameter_value(const Symbol *symbol);

#endif
