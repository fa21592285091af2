/* Plays a script. All sites go through the same hops in the same order, and start all of a hop's
 * messages before they wait for any, so none waits for a site that is waiting for it. */
#include "itermap/script.h"

#include "itermap/link.h"

/* The first move of a hop that comes after `move`, or after the part's head if that is null. */
static const struct parcc_move *script_move(const struct parcc_part *part, int hop,
                                            const struct parcc_move *move)
{
    const char *end = (const char *)(part + 1) + part->size;
    do
        move = move ? (const void *)((const struct parcc_panel *)(move + 1) + move->panels)
                    : (const void *)(part + 1);
    while ((const char *)move < end && move->hop != hop);
    return (const char *)move < end ? move : NULL;
}

static void script_start_hop(const struct parcc_part *part, int hop, long offset)
{
    const struct parcc_move *move = NULL;
    while ((move = script_move(part, hop, move)))
        parcc_link_move(move->sends, move->site, (const struct parcc_panel *)(move + 1),
                        move->panels, offset);
}

PARCC_SHARED struct parcc_player parcc_script_start(const struct parcc_buffer *script)
{
    return (struct parcc_player){script->start, script->log.next, NULL, false};
}

static void script_advance(struct parcc_player *player, long offset)
{
    const struct parcc_part *part = player->part = (const void *)player->next, *next;
    int hop;
    if (!player->started)
        script_start_hop(part, 0, offset);
    parcc_link_wait();
    for (hop = 1; hop < part->hops; hop++) {
        script_start_hop(part, hop, offset);
        parcc_link_wait();
    }
    player->next += sizeof *part + part->size;
    next = (const void *)player->next;
    if ((player->started = player->next != player->end && next->early))
        script_start_hop(next, 0, offset);
}

PARCC_SHARED bool parcc_script_next(struct parcc_player *player,
                                    struct parcc_assignment *assignment)
{
    static struct parcc_buffer context;
    while (player->next != player->end) {
        script_advance(player, assignment->offset);
        if (player->part->units.first < player->part->units.end) {
            assignment->task.units = player->part->units;
            parcc_task_narrow(assignment, player->part->window, &context);
            return true;
        }
    }
    parcc_link_wait();
    return false;
}

PARCC_SHARED const struct parcc_panel *parcc_script_twinned(const struct parcc_player *player,
                                                            long *count)
{
    const struct parcc_move *move = script_move(player->part, PARCC_TWIN, NULL);
    *count = move ? move->panels : 0;
    return move ? (const struct parcc_panel *)(move + 1) : NULL;
}

PARCC_SHARED void parcc_script_each_bulk(const struct parcc_buffer *script,
                                         void (*action)(struct parcc_range))
{
    const char *at = script->start;
    while (at != script->log.next) {
        const struct parcc_part *part = (const void *)at;
        const struct parcc_move *move = script_move(part, PARCC_BULK, NULL);
        int i;
        for (i = 0; move && i < move->panels; i++)
            action(((const struct parcc_panel *)(move + 1))[i].first);
        at += sizeof *part + part->size;
    }
}
