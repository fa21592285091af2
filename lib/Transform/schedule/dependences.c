/* The dependences of the model: all pairs of instances that conflict, not just the nearest, so that
 * those within any subset of the instances can be had by restriction. */
#include "Transform/schedule/model.h"

/* What an atom does, if all it does is to update an integer extremum. */
typedef struct Update {
    Op op; /* OP_MIN, OP_MAX or OP_NONE */
    const Expr *element;
} Update;

typedef struct Renaming {
    const Expr *element;
    Expr *stand_in;
} Renaming;

static Expr *rename_element(Expr *expr, void *data)
{
    const Renaming *renaming = data;
    return ir_equal(expr, renaming->element) ? renaming->stand_in : expr;
}

static Update update_of(Arena *arena, const Atom *atom)
{
    const Expr *element = NULL;
    int writes = 0;

    FOR_EACH (use, atom->uses)
        if (use->is_write) {
            element = use->expr;
            writes++;
        }
    if (writes != 1 || !element || element->type->kind != TYPE_INT ||
        (element->kind == EXPR_MEMBER && element->field->bits >= 0))
        return (Update){0};

    Var *extremum = ir_temporary(arena, "extremum", element->type);
    Stmt *body = ir_clone(arena, atom->body);
    Challenge challenge;
    ir_rewrite(body, rename_element, &(Renaming){element, ir_var(arena, extremum)});
    Stmt *last = body->list.at[--body->list.count];
    if (!scalars_challenge(last, extremum, &challenge) || ir_stmt_mentions(body, extremum))
        return (Update){0};
    return (Update){challenge.op == OP_LT || challenge.op == OP_LE ? OP_MIN : OP_MAX, element};
}

static bool commute(const Update *updates, const Use *a, const Use *b)
{
    Update first = updates[a->atom->index], second = updates[b->atom->index];
    return first.op != OP_NONE && first.op == second.op && ir_equal(a->expr, first.element) &&
           ir_equal(b->expr, second.element) && type_equal(a->expr->type, b->expr->type) &&
           a->expr->type->size == (a->access ? a->access->array->size : a->expr->type->size);
}

static void add_dependence(Model *model, const Update *updates, Dependence dependence)
{
    isl_map *pairs = NULL;
    FOR_EACH (a, dependence.source->uses)
        FOR_EACH (b, dependence.sink->uses)
            if (a->store == b->store && (a->is_write || b->is_write) &&
                commute(updates, a, b) == dependence.commutes)
                pairs = pairs ? isl_map_union(pairs, use_conflicts(a, b)) : use_conflicts(a, b);
    if (!pairs)
        return;
    pairs = isl_map_intersect(isl_map_coalesce(pairs),
                              atom_precedes(dependence.source, dependence.sink));
    dependence.pairs = model_own_map(model, isl_map_coalesce(pairs));
    if (isl_map_is_empty(dependence.pairs) != isl_bool_true)
        PUSH(model->arena, model->dependences, dependence);
}

void model_find_dependences(Model *model)
{
    Update updates[MODEL_ATOM_LIMIT];
    FOR_EACH (atom, model->atoms)
        updates[atom->index] = update_of(model->arena, atom);
    FOR_EACH (source, model->atoms)
        FOR_EACH (sink, model->atoms) {
            add_dependence(model, updates, (Dependence){source, sink, .commutes = false});
            add_dependence(model, updates, (Dependence){source, sink, .commutes = true});
        }
}
