/* What planning does alike around steps and inside them. */
#include "Transform/schedule/plan.h"

void plan_add(Plan *parent, Plan *child)
{
    if (child)
        PUSH(parent->part->model->arena, parent->children, child);
}

Plan *plan_adopt(Plan *parent, Plan *child)
{
    plan_add(parent, child);
    return child;
}

Plan *plan_new(PlanKind kind, const Part *part, Plan *child)
{
    Plan *plan = NEW(part->model->arena, Plan, .kind = kind, .part = part);
    plan_add(plan, child);
    return plan;
}

Plan *plan_new_loop(const Part *part, const Axis *axis, const Part **body)
{
    Plan *loop = plan_new(PLAN_LOOP, part, NULL);
    loop->axis = axis;
    loop->counter = model_new_counter(part->model, axis->name);
    *body = part_at(part, axis, line_span(loop->counter, NULL));
    return loop;
}

Plan *plan_new_share(PlanKind kind, const Part *part, const Axis *axis, const Part **chunk)
{
    Plan *share = plan_new(kind, part, NULL);
    share->axis = axis;
    share->parallel = true;
    share->counter = model_new_counter(part->model, axis ? axis->name : "once");
    share->first = model_new_counter(part->model, kind == PLAN_STEP ? "first" : "first_column");
    share->end = model_new_counter(part->model, kind == PLAN_STEP ? "end" : "end_column");
    *chunk = axis ? part_at(part, axis, line_span(share->first, share->end)) : part;
    return share;
}

static bool agree(Choice a, Choice b)
{
    return a.axis && a.axis == b.axis && a.parallel == b.parallel;
}

ChoiceList plan_fuse(const Part *part, PartList components, Chooser *choose, Scope scope)
{
    ChoiceList choices = {0};
    FOR_EACH (component, components) {
        Choice choice = choose(component, scope);
        Choice *last = choices.count > 0 ? &choices.at[choices.count - 1] : NULL;
        if (last && agree(*last, choice)) {
            Choice fused = choose(part_join(part, last->part, component), scope);
            if (agree(fused, choice)) {
                *last = fused;
                continue;
            }
        }
        PUSH(part->model->arena, choices, choice);
    }
    return choices;
}

const Contraction *plan_contraction(const Part *part, Scope scope)
{
    int depth = __builtin_popcount(part_heaviest(part)->free);
    FOR_EACH (piece, part->pieces) {
        if (__builtin_popcount(piece.free) < MAX(depth, 3) ||
            scope.unblocked >> piece.atom->index & 1)
            continue;
        const Contraction *contraction = contraction_find(part->model, piece_at);
        if (contraction)
            return contraction;
    }
    return NULL;
}

static int distance_along(const Piece *piece, int dim)
{
    static const int weights[] = {[STRIDE_NONE] = 0, [STRIDE_UNIT] = 1, [STRIDE_FAR] = 8};
    int distance = piece_is_short(piece, dim, SHORT_LOOP) ? 100 : 0;
    FOR_EACH (use, piece->atom->uses)
        distance += use->access ? weights[use->strides[dim]] : 0;
    return distance;
}

int plan_nearest_dim(const Piece *piece, Dims among)
{
    int nearest = -1, least = INT_MAX;
    for (int dim = 0; dim < piece->atom->depth; dim++) {
        int distance = piece->free & among & DIM(dim) ? distance_along(piece, dim) : INT_MAX;
        if (distance < INT_MAX && distance <= least) {
            nearest = dim;
            least = distance;
        }
    }
    return nearest;
}

Expr *plan_ranks(Arena *arena)
{
    return ir_call(arena, ir_builtin(arena, "parcc_ranks", BUILTIN_RUNTIME, &type_long), 0, NULL);
}

bool plan_shares_out(const Plan *plan, const Atom *atom)
{
    if (plan->kind == PLAN_STEP || plan->kind == PLAN_DIAMONDS)
        return (plan->axis || plan->diamond) && (!atom || part_find(plan->part, atom));
    FOR_EACH (child, plan->children)
        if (plan_shares_out(child, atom))
            return true;
    return false;
}

unsigned plan_techniques(const Plan *plan)
{
    unsigned techniques = plan->technique == TECHNIQUE_NONE ? 0 : 1U << plan->technique;
    FOR_EACH (child, plan->children)
        techniques |= plan->kind == PLAN_BLOCKED ? 0 : plan_techniques(child);
    return techniques;
}
