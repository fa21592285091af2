/* A nest as the scheduler sees it: atoms that move as a whole, the memory that they touch, and the
 * order that their instances must keep.
 *
 * The model owns every isl object that is stored in a structure of this folder. An isl error makes
 * every "proved" test below false, and the nest is then declined. */
#ifndef PARCC_TRANSFORM_SCHEDULE_MODEL_H
#define PARCC_TRANSFORM_SCHEDULE_MODEL_H

#include "Dependence/table.h"
#include "IR/query.h"
#include "Transform/licence.h"

enum { MODEL_DEPTH_LIMIT = 8, MODEL_ATOM_LIMIT = 32 };

typedef struct Atom Atom;
typedef struct Store Store;
typedef struct Axis Axis;

/* How far a reference moves in memory when one counter goes up by one. */
typedef enum Stride { STRIDE_NONE, STRIDE_UNIT, STRIDE_FAR } Stride;

typedef struct Use {
    Atom *atom;
    Store *store;
    Access *access; /* NULL unless it touches the program's memory */
    Expr *expr;     /* within the atom's body; NULL if it may name one of several arrays */
    bool is_write;
    bool certain;      /* every instance touches exactly `elements` */
    isl_map *elements; /* { atom[counters] -> store[subscripts] } */
    Stride strides[MODEL_DEPTH_LIMIT];
} Use;

typedef VEC(Use *) UseList;

/* An array, a scalar, or the *expansion* of either: a copy for each iteration of the loops around
 * it. Bodies spell an expansion as var[s0][s1]...; its memory is chosen once the order is known. */
struct Store {
    Array *array;
    Var *var;
    const Type *element; /* set on expansions alone */
    bool bounded;        /* the expansion is no larger than some array of the program */
    UseList uses;
};

struct Atom {
    size_t index; /* in source order */
    isl_id *id;
    int depth;
    Loop *loops[MODEL_DEPTH_LIMIT]; /* outermost first */
    Stmt *body;                     /* a block without loops, in terms of the loops' counters */
    isl_set *domain;
    UseList uses;
};

typedef VEC(Atom *) AtomList;

typedef struct Dependence {
    Atom *source, *sink;
    isl_map *pairs;
    /* Both update one integer minimum, or maximum: they may swap, but not run at once. */
    bool commutes;
} Dependence;

typedef VEC(Dependence) DependenceList;

typedef struct Model {
    Table *table;
    Arena *arena;
    const Licence *licence;
    AtomList atoms;
    VEC(Store *) stores;
    DependenceList dependences; /* every two instances that conflict, in source order */
    Stmt *epilogue;             /* gives live-out scalars their last values; may be NULL */
    VEC(Axis *) loop_axes;
    VEC(isl_set *) sets;
    VEC(isl_map *) maps;
    VEC(isl_id *) ids;
} Model;

/* Returns false unless the nest's control flow, but for ifs without loops, is affine. */
bool model_extract(Model *model);
/* Returns false unless live-out scalars can be had without memory and without inner loops. */
bool model_slice(Model *model);
/* Returns false if a scalar's value enters the nest, or a local array cannot expand. */
bool model_expand(Model *model);
void model_find_dependences(Model *model);
void model_free(Model *model);

bool model_failed(const Model *model);
__isl_keep isl_set *model_own_set(Model *model, __isl_take isl_set *set);
__isl_keep isl_map *model_own_map(Model *model, __isl_take isl_map *map);
/* The context that knows nothing of the parameters. */
__isl_keep isl_set *model_anywhere(Model *model);
Symbol *model_new_counter(Model *model, const char *name);

Atom *atom_new(Model *model, Loop *loop, Stmt *body, __isl_take isl_set *domain);
Use *atom_add_use(Model *model, Atom *atom, Use use, __isl_take isl_map *elements);
int atom_shared_depth(const Atom *a, const Atom *b);
/* { a[x] -> b[y] : a[x] runs before b[y] in the source } */
__isl_give isl_map *atom_precedes(const Atom *a, const Atom *b);
/* { atom[counters] -> [counters[dim]] } */
__isl_give isl_map *atom_counter(const Atom *atom, int dim);
/* A rough count of the operations in one instance. */
int atom_cost(const Atom *atom);
/* { a's instance -> b's instance } that touch the same element. */
__isl_give isl_map *use_conflicts(const Use *a, const Use *b);

bool set_proved_empty(__isl_take isl_set *set);
bool map_proved_empty(__isl_take isl_map *map);
bool set_proved_single(__isl_take isl_set *set); /* at most one point, given the parameters */

#endif
