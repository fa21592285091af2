/* Loop distribution (Allen and Kennedy). The statements of the body are the nodes of a dependence
 * graph, and each strongly connected component can be a loop of its own, in topological order.
 * Components that carry no dependence are fused again where that adds none.
 *
 * Counting and subscript arithmetic are repeated in every loop. A private scalar that passes from
 * one loop to another is expanded into an array. */
#include "Transform/rename/rewrite.h"

#include "Dependence/dependence.h"

enum { MAX_NODES = 64, MAX_ACCESSES = 48 };

typedef uint64_t Nodes; /* a bit for each */

typedef struct Node {
    Stmt *stmt;
    Nodes successors;
    Nodes carried; /* those of them that depend on it in a later iteration */
    Nodes users;   /* of the scalar that it assigns, if that may be expanded */
    Var *expansion;
} Node;

typedef struct Graph {
    Rewrite *r;
    VEC(Node) nodes;
    VarList repeated; /* the scalars that every loop computes for itself */
    Nodes everywhere; /* declarations, and assignments to those scalars */
} Graph;

typedef VEC(Nodes) Partition;

static Nodes bit(size_t node)
{
    return UINT64_C(1) << node;
}

static bool assigns(Arena *arena, Stmt *stmt, const Var *var)
{
    VarList assigned = stmt->kind == STMT_DECL ? (VarList){0} : ir_assigned_vars(arena, stmt);
    return vars_contain(&assigned, var);
}

/* Whether each value of `var` comes from one node and stays within one iteration. */
static bool has_plain_values(const Graph *g, const Var *var)
{
    const Scalar *scalar = scalars_find(&g->r->loop->scalars, var);
    FOR_EACH (node, g->nodes)
        if (assigns(g->r->arena, node.stmt, var) && ir_scalar_target(node.stmt) != var)
            return false;
    return !scalar || scalar->role == SCALAR_INDUCTION ||
           (scalar->role == SCALAR_PRIVATE && !vars_contain(&g->r->split->live, var));
}

static bool is_repeatable(const Graph *g, const VarList *assigned, const Var *var)
{
    FOR_EACH (node, g->nodes) {
        if (ir_scalar_target(node.stmt) != var)
            continue;
        ExprList parts = ir_subexprs(g->r->arena, node.stmt->expr);
        FOR_EACH (part, parts)
            if (part->kind == EXPR_CALL ||
                (part->kind == EXPR_VAR && part->var != var && vars_contain(assigned, part->var) &&
                 !vars_contain(&g->repeated, part->var)))
                return false;
        if (ir_loads(node.stmt->expr))
            return false;
    }
    return type_is_scalar(var->type) && has_plain_values(g, var);
}

static bool find_repeated(Graph *g, const VarList *assigned)
{
    for (size_t known = SIZE_MAX; known != g->repeated.count;) {
        known = g->repeated.count;
        FOR_EACH (var, *assigned)
            if (is_repeatable(g, assigned, var))
                vars_add(g->r->arena, &g->repeated, var);
    }
    for (size_t i = 0; i < g->nodes.count; i++) {
        const Stmt *stmt = g->nodes.at[i].stmt;
        if (stmt->kind == STMT_DECL || vars_contain(&g->repeated, ir_scalar_target(stmt)))
            g->everywhere |= bit(i);
    }
    FOR_EACH (scalar, g->r->loop->scalars)
        if (scalar.role == SCALAR_INDUCTION && !vars_contain(&g->repeated, scalar.var))
            return false;
    return true;
}

static void tie(Graph *g, Nodes nodes, bool is_carried)
{
    for (size_t i = 0; i < g->nodes.count; i++)
        if (nodes & bit(i)) {
            g->nodes.at[i].successors |= nodes;
            g->nodes.at[i].carried |= is_carried ? nodes : 0;
        }
}

static void link_variable(Graph *g, const Var *var)
{
    const Scalar *scalar = scalars_find(&g->r->loop->scalars, var);
    bool expands =
        type_is_scalar(var->type) && var->type->kind != TYPE_POINTER && has_plain_values(g, var);
    Node *definition = NULL;
    Nodes all = 0;

    for (size_t i = 0; i < g->nodes.count; i++) {
        Stmt *stmt = g->nodes.at[i].stmt;
        bool defines = ir_scalar_target(stmt) == var;
        if (stmt->kind == STMT_DECL || !ir_stmt_mentions(stmt, var))
            continue;
        all |= bit(i);
        if (expands && definition && ir_count_uses(stmt, var) > defines) {
            definition->users |= bit(i);
            definition->successors |= bit(i);
        }
        definition = defines ? &g->nodes.at[i] : definition;
    }
    if (!expands)
        tie(g, all, scalar && scalar->role == SCALAR_CARRIED);
}

static size_t node_of(const Graph *g, const Access *access)
{
    size_t i = 0;
    while (i < g->nodes.count && !ir_encloses(g->nodes.at[i].stmt, access->statement->stmt))
        i++;
    return i;
}

static bool link_array(Graph *g, const Array *array)
{
    const Loop *loop = g->r->loop;
    bool is_copied = array->is_local || split_copy_of(g->r->split, array);
    AccessList accesses = {0};
    Nodes all = 0;

    FOR_EACH (access, array->accesses)
        if (loop_contains(loop, access->statement->loop)) {
            if (node_of(g, access) == g->nodes.count)
                return false;
            PUSH(g->r->arena, accesses, access);
            all |= bit(node_of(g, access));
        }
    if (is_copied)
        tie(g, all, false);
    if (is_copied || !array->written || accesses.count > MAX_ACCESSES)
        return is_copied || !array->written;
    FOR_EACH (source, accesses)
        FOR_EACH (sink, accesses) {
            size_t from = node_of(g, source), to = node_of(g, sink);
            if (!source->is_write && !sink->is_write)
                continue;
            if (dependence_is_carried(loop, source, sink))
                g->nodes.at[from].carried |= bit(to);
            else if (from >= to || !dependence_is_within(loop, source, sink))
                continue;
            g->nodes.at[from].successors |= bit(to);
        }
    return true;
}

static bool build_graph(Graph *g)
{
    Rewrite *r = g->r;
    Stmt *loop = r->loop->stmt;
    VarList assigned = ir_assigned_vars(r->arena, loop);

    FOR_EACH (stmt, loop->body->list)
        PUSH(r->arena, g->nodes, (Node){.stmt = stmt});
    FOR_EACH (stmt, loop->other->list)
        PUSH(r->arena, g->nodes, (Node){.stmt = stmt});
    FOR_EACH (node, g->nodes)
        if (ir_jumps_out(r->arena, node.stmt))
            return false;
    if (g->nodes.count > MAX_NODES || !find_repeated(g, &assigned))
        return false;
    FOR_EACH (var, assigned)
        if (!vars_contain(&g->repeated, var))
            link_variable(g, var);
    FOR_EACH (array, r->table->arrays)
        if (!link_array(g, array))
            return false;
    return true;
}

/* Makes `successors` reflexive and transitive (Warshall). */
static void close_graph(Graph *g)
{
    for (size_t k = 0; k < g->nodes.count; k++) {
        g->nodes.at[k].successors |= bit(k);
        FOR_EACH (node, g->nodes)
            if (node.successors & bit(k))
                node_at->successors |= g->nodes.at[k].successors;
    }
}

/* The first component among `left` that waits for no other. */
static Nodes next_component(const Graph *g, Nodes left)
{
    for (size_t i = 0;; i++) {
        Nodes predecessors = 0;
        for (size_t j = 0; j < g->nodes.count; j++)
            predecessors |= g->nodes.at[j].successors & bit(i) ? bit(j) & left : 0;
        if (left & bit(i) && !(predecessors & ~g->nodes.at[i].successors))
            return predecessors;
    }
}

static bool is_parallel(const Graph *g, Nodes nodes)
{
    for (size_t i = 0; i < g->nodes.count; i++)
        if (nodes & bit(i) && g->nodes.at[i].carried & nodes)
            return false;
    return true;
}

static Partition partition(Graph *g)
{
    Partition loops = {0};
    Nodes left = 0;

    for (size_t i = 0; i < g->nodes.count; i++)
        if (!(g->everywhere & bit(i)) &&
            (g->nodes.at[i].stmt->kind != STMT_BLOCK || g->nodes.at[i].stmt->list.count > 0))
            left |= bit(i);
    close_graph(g);
    while (left) {
        Nodes component = next_component(g, left);
        left &= ~component;
        if (loops.count > 0 && is_parallel(g, loops.at[loops.count - 1] | component))
            loops.at[loops.count - 1] |= component;
        else
            PUSH(g->r->arena, loops, component);
    }
    return loops;
}

/* Whether `nodes` do more than compute operands for another loop, which is what replay is for. */
static bool has_result(const Graph *g, Nodes nodes)
{
    for (size_t i = 0; i < g->nodes.count; i++) {
        const Var *var = ir_scalar_target(g->nodes.at[i].stmt);
        const Scalar *scalar = scalars_find(&g->r->loop->scalars, var);
        if (nodes & bit(i) && (!var || (scalar && scalar->role != SCALAR_PRIVATE)))
            return true;
    }
    return false;
}

/* Returns whether the loop passes a scalar on. */
static bool emit_loop(Graph *g, Nodes own, Var *position)
{
    Rewrite *r = g->r;
    Arena *arena = r->arena;
    Stmt *copy = rewrite_copy(r);

    size_t body_count = copy->body->list.count;
    bool expands = false;

    copy->body = ir_block(arena);
    copy->other = ir_block(arena);
    for (size_t i = 0; i < g->nodes.count; i++) {
        Node *node = &g->nodes.at[i];
        Stmt *block = i < body_count ? copy->body : copy->other;
        Var *var = ir_scalar_target(node->stmt);
        if ((own | g->everywhere) & bit(i))
            ir_append(arena, block, ir_clone(arena, node->stmt));
        if (own & bit(i) && node->users & ~own) {
            node->expansion = rewrite_scratch(r, arena_printf(arena, "%s_all", var->name),
                                              var->type, rewrite_trips(r));
            ir_append(arena, block,
                      ir_assign(arena, rewrite_element(r, node->expansion, position),
                                ir_var(arena, var)));
            expands = true;
        } else if (!(own & bit(i)) && node->users & own) {
            ir_append(arena, block,
                      ir_set(arena, var, rewrite_element(r, node->expansion, position)));
        }
    }
    if (ir_stmt_mentions(copy, position))
        rewrite_number(r, copy, position, r->loop->first);
    rewrite_range(r, r->out, copy, r->loop->first, r->loop->end);
    return expands;
}

const char *rewrite_distribute(Rewrite *r)
{
    Graph g = {.r = r};
    if ((!r->licence->reorder_errno && ir_may_set_errno(r->arena, r->loop->stmt)) ||
        !build_graph(&g))
        return NULL;
    Partition loops = partition(&g);
    size_t useful = 0;
    FOR_EACH (nodes, loops)
        useful += has_result(&g, nodes);
    if (useful < 2)
        return NULL;

    Var *position = rewrite_declare(r, "position", &type_long);
    bool expands = false;
    FOR_EACH (nodes, loops)
        expands |= emit_loop(&g, nodes, position);
    return expands ? "distribution; scalar expansion" : "distribution";
}
