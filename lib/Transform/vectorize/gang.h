/* A gang is a run of consecutive iterations of one loop, a lane each. It is made in three steps:
 *
 *     gang_form     scalar code for one lane, with only if and while, and all that is ordered last
 *     gang_widen    the same in vectors as wide as the gang, with masks where lanes part
 *     x86_lower     the same in vectors that fit a register */
#ifndef PARCC_TRANSFORM_VECTORIZE_GANG_H
#define PARCC_TRANSFORM_VECTORIZE_GANG_H

#include "Dependence/poly.h"
#include "Dependence/scalars.h"
#include "Transform/vectorize.h"
#include "Transform/vectorize/scalar.h"

/* How a value differs between lanes. Unless it varies, lane l has that of lane 0 plus l * stride.
 */
typedef struct Shape {
    bool varies;
    bool wraps;  /* that holds only modulo 2^32 */
    Poly stride; /* in bytes for an address; the loop does not change its factors */
} Shape;

enum { NEAR_STRIDE = 4 }; /* elements; up to this, whole vectors are loaded and shuffled */

typedef struct ArrayExtent {
    const Var *array;
    Expr *start, *bytes; /* what is used of it */
} ArrayExtent;

typedef struct Gang {
    Arena *arena;
    const Isa *isa;
    const Licence *licence;

    Stmt *body;             /* never assigns the inductions */
    Stmt *before, *after;   /* a loop over gangs: they start and finish the partial reductions */
    Stmt *setup, *teardown; /* scalar code around all such loops... */
    Expr *kept;             /* how many iterations must be left to the original loop; may be NULL */
    Expr *guard;            /* ...which may run only if this holds, unless it is NULL */
    const SourceLoop *source;
    Expr *trips;
    ScalarList inductions;
    Var *lane;                /* its number */
    VarList moving;           /* what differs between iterations or within one */
    VarList lockstep;         /* see structure_control */
    VarList interleaved;      /* arrays whose last subscript is the lane */
    VEC(ArrayExtent) extents; /* of the arrays that the body declares without a length */

    ExprList
        *unwrapped; /* if set, collects the wrapping values that shapes then take to be linear */
    GHashTable *shapes; /* Var -> Shape, for all but the uniform variables from outside */
    int64_t width;      /* the size of the elements that most of the work is on, and of masks */
} Gang;

/* gang.c. `gang` has its first three fields set. Fails if the loop is not understood. */
bool gang_form(Gang *gang, const Stmt *loop);
/* Whether `expr` can be evaluated before the loop. */
bool gang_is_invariant(const Gang *gang, const Expr *expr);
void gang_clear(Gang *gang);

/* arrays.c: turns storage that each iteration allocates into arrays that it declares. */
void arrays_adopt(Gang *gang);
/* An array for the body to declare, whose size is known before the loop. */
Var *arrays_new(Gang *gang, const char *name, const Type *element, Expr *bytes);
bool arrays_declares(const Stmt *stmt);
/* Gives each lane its own copy of the arrays that the body declares. Fails if they are too large.
 */
bool arrays_privatize(Gang *gang, int64_t lanes);
bool arrays_is_interleaved(const Gang *gang, const Expr *lvalue);

/* pack.c */
void pack_rows(Gang *gang);

/* order.c: moves what must happen in the order of iterations, starting with all uses of `carried`,
 * to one `ordered` statement at the end of the body. If that is an if, its condition only says
 * whether there is anything to do. */
void order_defer(Gang *gang, VarList carried);

/* shape.c. Fails if a variable that varies has no vector type. */
bool shape_analyse(Gang *gang);
Shape shape_of(const Gang *gang, Expr *expr);
Shape shape_of_address(const Gang *gang, Expr *lvalue);
Shape shape_of_var(const Gang *gang, const Var *var);
/* Whether the lanes of `lvalue` lie far apart in the program's memory. */
bool shape_is_scattered(const Gang *gang, Expr *lvalue);
bool shape_is_uniform(Shape shape);
/* The type of the lanes that hold a `type`, 4 or 8 bytes wide; NULL if there is none. */
const Type *shape_lane_type(const Type *type);

/* A loop over gangs. `left` counts the iterations to go. */
typedef struct Strip {
    int64_t lanes;
    Var *left;
    bool is_partial; /* it runs them all, with some lanes idle in the last gang */
    double frequency;
    Var *skew; /* if set, there is just one partial gang, with this many lanes idle at least */
} Strip;

/* strips.c: code for all of `loop`, which needs the gang's guard to hold; or NULL. `known_trips` is
 * -1 if they are not. */
Stmt *strips_make(Gang *gang, const Stmt *loop, int64_t known_trips);

/* widen.c. Returns NULL if idle lanes would raise floating-point exceptions without licence. */
Stmt *gang_widen(Gang *gang, Strip strip);

/* What gang_widen produces and x86_lower accepts, besides C's operators on vectors:
 * - EXPR_INIT with one operand for all lanes, or one each; EXPR_INDEX of a variable by a constant.
 * - Masks, with all or no bits set in each lane, from comparisons and for EXPR_SELECT.
 * - EXPR_CAST, which converts, and OP_MIN and OP_MAX, which yield their second operand on a tie.
 * - Calls to sqrt and the rounding functions, and to these: */
extern Function wide_reinterpret; /* (vector) */
extern Function wide_any;         /* (mask): whether any lane is set */
extern Function wide_bits;        /* (mask): a bit for each lane */
extern Function wide_load;        /* (pointer, constant stride in elements[, mask]) */
extern Function wide_store;       /* (pointer, stride, vector[, mask]) */

/* x86.c */
Stmt *x86_lower(Arena *arena, const Isa *isa, const Stmt *wide);
bool x86_can_access(const Isa *isa, const Type *element, int64_t stride, bool stores, bool masked);
bool x86_has_instruction(const Function *function);

#endif
