/* A verdict outlives the analysis of its loop. */
#include "Partition/verdict.h"

static void move_text(const char **text, Arena *arena)
{
    if (*text)
        *text = arena_printf(arena, "%s", *text);
}

void verdict_move(Verdict *verdict, Arena *arena)
{
    EdgeList edges = verdict->edges;

    move_text(&verdict->summary, arena);
    move_text(&verdict->hint, arena);
    move_text(&verdict->warning, arena);
    move_text(&verdict->refusal.culprit, arena);
    verdict->edges = (EdgeList){0};
    FOR_EACH (edge, edges) {
        move_text(&edge.source, arena);
        move_text(&edge.sink, arena);
        move_text(&edge.distance, arena);
        move_text(&edge.broken_by, arena);
        PUSH(arena, verdict->edges, edge);
    }
}
