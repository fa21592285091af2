/* A part is some of the nest's instances, with the dependences among them. The counters of the
 * generated loops around it are parameters. An axis orders a part, and so makes a loop. */
#ifndef PARCC_TRANSFORM_SCHEDULE_PART_H
#define PARCC_TRANSFORM_SCHEDULE_PART_H

#include "Transform/schedule/formula.h"

/* A set of an atom's loops, a bit for each depth. */
typedef unsigned Dims;
#define DIM(depth) (1U << (depth))

struct Axis {
    const char *name;
    const Loop *loop;                     /* if the position is simply its counter */
    isl_map *positions[MODEL_ATOM_LIMIT]; /* by atom, where defined: { atom[x] -> [position] } */
};

typedef VEC(Axis *) AxisList;

typedef struct Piece {
    Atom *atom;
    isl_set *instances; /* not empty */
    Dims free;          /* the counters that take several values */
} Piece;

typedef struct Part {
    Model *model;
    VEC(Piece) pieces; /* in source order */
    DependenceList dependences;
} Part;

typedef VEC(Part *) PartList;

/* What running a part along an axis does to its dependences. */
typedef enum Order { ORDER_PARALLEL, ORDER_FORWARD, ORDER_BROKEN } Order;

/* An order on positions, such as isl_map_lex_lt. */
typedef __isl_give isl_map *Relation(__isl_take isl_space *positions);

/* The instances of `piece` that are to stay. */
typedef __isl_give isl_set *PieceFilter(const Piece *piece, void *data);

Part *part_whole(Model *model);
Part *part_filter(const Part *part, PieceFilter *filter, void *data);
/* The instances whose position is among `positions`. */
Part *part_at(const Part *part, const Axis *axis, __isl_take isl_set *positions);
/* The instances at the positions p for which symbol -> p is in `order`. */
Part *part_beside(const Part *part, const Axis *axis, const Symbol *symbol, Relation *order);
/* The instances if the parameters satisfy `condition`, and otherwise none. */
Part *part_when(const Part *part, __isl_take isl_set *condition);
/* The pieces that are in `a` or in `b`, two selections of whole pieces of `part`. */
Part *part_join(const Part *part, const Part *a, const Part *b);
/* The strongly connected components, in an order that keeps the dependences. With `tie`, atoms
 * that share several elements of an expansion stay together. */
PartList part_components(const Part *part, bool tie);

const Piece *part_find(const Part *part, const Atom *atom);
/* The piece that presumably takes the most time. */
const Piece *part_heaviest(const Part *part);
bool part_has_expansion(const Part *part);
/* Whether the parameters are among `sizes`. It need only be right if the part is not empty. */
Expr *part_size_test(const Part *part, __isl_take isl_set *sizes);
/* The source loops around every piece that still have several iterations, outermost first. */
AxisList part_loops(const Part *part);
/* Axes that keep the dependences in any order, from isl's scheduler. */
AxisList part_band(const Part *part);
/* The elements of `store` that it touches, or only writes; NULL if there are none. */
__isl_give isl_set *part_elements(const Part *part, const Store *store, bool written);
/* Cuts it before and after the one position that every dependence along `axis` starts or ends at,
 * as at i = k in  for (i...) d[i] += d[k].  Empty if there is no such position. */
PartList part_split_at_pivot(const Part *part, const Axis *axis);
/* Cuts a single piece at the first gap in its positions along `axis`. Empty if it has none. */
PartList part_split_at_gap(const Part *part, const Axis *axis);
/* Whether counter `dim` surely takes fewer than `length` values. */
bool piece_is_short(const Piece *piece, int dim, int length);
/* Whether the other counters' ranges are the same for each value of counter `dim`. */
bool piece_is_uniform(const Piece *piece, int dim);

Axis *axis_of_loop(Model *model, const Loop *loop);
/* By a subscript of the matrix element that an instance writes; NULL unless all write one. */
Axis *axis_of_subscript(const Part *part, int subscript, const char *name);
Axis *axis_blocks(Model *model, const Axis *axis, int64_t size);           /* floor(axis / size) */
Axis *axis_sum(Model *model, int64_t scale, const Axis *a, const Axis *b); /* scale * a + b */
/* The value of `symbol`, or if that is NULL, a constant for each atom. */
Axis *axis_constant(Model *model, const Symbol *symbol, const long *by_atom);

Order axis_order(const Axis *axis, const Part *part);
__isl_give isl_set *axis_positions(const Axis *axis, const Part *part);
/* Whether it surely has too few positions to share out. */
bool axis_is_short(const Axis *axis, const Part *part);
__isl_give isl_set *axis_instances(const Axis *axis, const Piece *piece,
                                   __isl_take isl_set *positions);
/* The free counters of `piece` that the position depends on. */
Dims axis_dims(const Axis *axis, const Piece *piece);
/* The pairs whose positions stand in that `order`. */
__isl_give isl_map *axis_pairs(const Axis *axis, Dependence dependence, Relation *order);

#endif
