/* Removes forward gotos. The code that a goto skips moves into the arms that do not jump,
 *
 *     if (c) { A; goto L; } B; L:      becomes      if (c) { A; goto L; } else B; L:
 *
 * after which the goto leads where control would go anyway, and is dropped. */
#include "Frontend/normal/tree.h"

enum { MAX_COPIED_NODES = 24 };

Stmt *jumps_make(Arena *arena, StmtKind kind, Var *label)
{
    return NEW(arena, Stmt, .kind = kind, .var = label);
}

Var *jumps_label(Arena *arena, const char *name)
{
    return ir_temporary(arena, name, &type_void);
}

bool jumps_fall_through(const Stmt *stmt)
{
    if (!stmt)
        return true;
    if (stmt->kind == STMT_BLOCK && stmt->list.count > 0)
        return jumps_fall_through(stmt->list.at[stmt->list.count - 1]);
    if (stmt->kind == STMT_IF)
        return jumps_fall_through(stmt->body) || jumps_fall_through(stmt->other);
    return stmt->kind != STMT_GOTO && stmt->kind != STMT_BREAK;
}

/* The labels to which a jump is the same as reaching statement `at` of `block`. Those of the
 * block's end are `after`. */
static VarList labels_at(Arena *arena, const Stmt *block, size_t at, const VarList *after)
{
    VarList labels = {0};
    for (; at < block->list.count; at++) {
        const Stmt *stmt = block->list.at[at];
        if (stmt->kind == STMT_LABEL || stmt->kind == STMT_GOTO)
            PUSH(arena, labels, stmt->var);
        if (stmt->kind != STMT_LABEL)
            return labels;
    }
    FOR_EACH (label, *after)
        PUSH(arena, labels, label);
    return labels;
}

typedef struct Gotos {
    Arena *arena;
    const VarList *labels;
    StmtList found;
} Gotos;

static bool note_goto(Stmt *stmt, void *data)
{
    Gotos *gotos = data;
    if (stmt->kind == STMT_GOTO && vars_contain(gotos->labels, stmt->var))
        PUSH(gotos->arena, gotos->found, stmt);
    return stmt->kind != STMT_LOOP;
}

/* The gotos to `labels` that are in `stmt`, but not in its loops. */
static StmtList gotos_to(Arena *arena, Stmt *stmt, const VarList *labels)
{
    Gotos gotos = {.arena = arena, .labels = labels};
    if (labels->count > 0)
        ir_walk(stmt, note_goto, &gotos);
    return gotos.found;
}

static Stmt *slice(Arena *arena, const Stmt *block, size_t begin, size_t end)
{
    Stmt *part = ir_block(arena);
    for (size_t i = begin; i < end; i++)
        ir_append(arena, part, block->list.at[i]);
    return part;
}

/* if (a) { if (b) S }   becomes   if (a && b) S */
static void merge_conditions(Arena *arena, Stmt *branch)
{
    while (!branch->other && branch->body->list.count == 1) {
        const Stmt *inner = branch->body->list.at[0];
        if (inner->kind != STMT_IF || inner->other)
            return;
        branch->expr = ir_binary(arena, OP_LOGICAL_AND, branch->expr, inner->expr);
        branch->body = inner->body;
    }
}

static bool is_cheap_to_copy(const Stmt *block)
{
    size_t size = 0;
    FOR_EACH (stmt, block->list) {
        if (stmt->kind == STMT_ASSIGN)
            size += tree_size(stmt->target) + tree_size(stmt->expr);
        else if (stmt->kind != STMT_GOTO)
            return false;
    }
    return size <= MAX_COPIED_NODES;
}

/* Moves the statements from the if at `at` up to the next label into its arms, if it has a goto
 * to that label. Declarations that later statements need go before the if, whose index is
 * returned. */
static size_t absorb_skipped(Arena *arena, Stmt *block, size_t at, const VarList *after)
{
    Stmt *branch = block->list.at[at];
    size_t end = at + 1;
    while (end < block->list.count && block->list.at[end]->kind != STMT_LABEL)
        end++;
    VarList labels = labels_at(arena, block, end, after);
    if (end == at + 1 || gotos_to(arena, branch, &labels).count == 0)
        return at;

    merge_conditions(arena, branch);
    Stmt *skipped = slice(arena, block, at + 1, end);
    bool into_body = jumps_fall_through(branch->body);
    bool into_other = jumps_fall_through(branch->other);
    if (into_body && into_other && !is_cheap_to_copy(skipped))
        return at;

    Stmt *later = slice(arena, block, end, block->list.count);
    block->list.count = at;
    branch->other = branch->other ? branch->other : ir_block(arena);
    FOR_EACH (stmt, skipped->list) {
        if (stmt->kind == STMT_DECL && ir_stmt_mentions(later, stmt->var)) {
            ir_append(arena, block, stmt);
            continue;
        }
        ir_append(arena, into_body ? branch->body : branch->other, stmt);
        if (into_body && into_other)
            ir_append(arena, branch->other, ir_clone(arena, stmt));
    }
    at = block->list.count;
    ir_append(arena, block, branch);
    FOR_EACH (stmt, later->list)
        ir_append(arena, block, stmt);
    return at;
}

static void drop_empty_arm(Arena *arena, Stmt *branch)
{
    if (branch->other && branch->other->list.count == 0)
        branch->other = NULL;
    if (branch->other && branch->body->list.count == 0) {
        branch->expr = tree_negate(arena, branch->expr);
        branch->body = branch->other;
        branch->other = NULL;
    }
}

static void structure_block(Arena *arena, Stmt *block, const VarList *after);

/* Returns whether `stmt`, which the labels `next` follow, is still needed. */
static bool structure(Arena *arena, Stmt *stmt, const VarList *next)
{
    if (stmt->kind == STMT_BLOCK) {
        structure_block(arena, stmt, next);
    } else if (stmt->kind == STMT_IF) {
        structure_block(arena, stmt->body, next);
        if (stmt->other)
            structure_block(arena, stmt->other, next);
        drop_empty_arm(arena, stmt);
    } else if (stmt->kind == STMT_LOOP) {
        structure_block(arena, stmt->body, &(VarList){0});
        StmtList exits = gotos_to(arena, stmt->body, next);
        FOR_EACH (jump, exits)
            *jump = (Stmt){.kind = STMT_BREAK, .location = jump->location};
    }
    return stmt->kind != STMT_GOTO || !vars_contain(next, stmt->var);
}

static void structure_block(Arena *arena, Stmt *block, const VarList *after)
{
    StmtList needless = {0};
    for (size_t at = 0; at < block->list.count; at++) {
        if (block->list.at[at]->kind == STMT_IF)
            at = absorb_skipped(arena, block, at, after);
        VarList next = labels_at(arena, block, at + 1, after);
        if (!structure(arena, block->list.at[at], &next))
            PUSH(arena, needless, block->list.at[at]);
    }
    size_t kept = 0, dropped = 0;
    FOR_EACH (stmt, block->list) {
        if (dropped < needless.count && stmt == needless.at[dropped])
            dropped++;
        else
            block->list.at[kept++] = stmt;
    }
    block->list.count = kept;
}

/* Returns whether there were any. */
static bool drop_unused_labels(Arena *arena, Stmt *root)
{
    StmtList all = ir_stmts_in(arena, root);
    VarList used = {0};
    bool dropped = false;

    FOR_EACH (jump, all)
        if (jump->kind == STMT_GOTO)
            vars_add(arena, &used, jump->var);
    FOR_EACH (block, all) {
        size_t kept = 0;
        FOR_EACH (stmt, block->list)
            if (stmt->kind != STMT_LABEL || vars_contain(&used, stmt->var))
                block->list.at[kept++] = stmt;
        dropped |= kept < block->list.count;
        block->list.count = kept;
    }
    return dropped;
}

/* Each label that goes lets a longer run of statements move. */
void jumps_structure(Arena *arena, Stmt *block)
{
    do
        structure_block(arena, block, &(VarList){0});
    while (drop_unused_labels(arena, block));
}

/* `ahead` is passed by value: what a block adds to it is forgotten on leaving the block. */
static const Stmt *find_irregular(Arena *arena, const Stmt *stmt, VarList ahead)
{
    if (!stmt)
        return NULL;
    if (stmt->kind == STMT_GOTO)
        return vars_contain(&ahead, stmt->var) ? NULL : stmt;
    const Stmt *found = find_irregular(arena, stmt->body, ahead);
    found = found ? found : find_irregular(arena, stmt->other, ahead);
    for (size_t i = stmt->list.count; !found && i-- > 0;) {
        if (stmt->list.at[i]->kind == STMT_LABEL)
            PUSH(arena, ahead, stmt->list.at[i]->var);
        found = find_irregular(arena, stmt->list.at[i], ahead);
    }
    return found;
}

const Stmt *jumps_find_irregular(Arena *arena, const Stmt *block)
{
    return find_irregular(arena, block, (VarList){0});
}
