/* Bytes go straight from their source, unless sending each reader a copy would make its link the
 * bottleneck. Then it sends each slice to one reader, which passes it to the others. That is a
 * broadcast by scatter and all-gather among whichever sites share the bytes: all of them for a
 * pivot row, and a row or column of the process grid for a panel of a product. A long broadcast
 * goes in waves, each of which is passed on while the next arrives. */
#include "itermap/route.h"

enum {
    ROUTE_SLACK = 32 << 10, /* bytes that take about as long as a second hop */
    ROUTE_SLICE = 4 << 10,  /* the fewest that are worth a relay of their own */
    ROUTE_FEWEST_READERS = 2,
    ROUTE_MOST_WAVES = 8
};

struct route_pair {
    int hop, from, to;
    bool fresh;
    parcc_panels panels;
};

static struct {
    PARCC_VECTOR(struct route_pair) pairs; /* those past the count keep their memory */
    long made;
    int *numbers; /* for each hop and pair of sites: 1 + its index in `pairs`, or 0 */
    int sites;
    int waves; /* at most */
    struct route_load {
        long out, in, relayed;
    } loads[PARCC_MOST_SITES];
} route_work;

static int *route_number(int hop, int from, int to)
{
    return &route_work.numbers[(hop * route_work.sites + from) * route_work.sites + to];
}

static void route_add(int hop, int from, int to, struct parcc_panel bytes, bool fresh)
{
    int *number = route_number(hop, from, to);
    struct route_pair *pair;
    if (!*number) {
        pair = PARCC_PUSH(route_work.pairs);
        *number = (int)route_work.pairs.count;
        if (route_work.made < *number)
            pair->panels = (parcc_panels){0};
        route_work.made = PARCC_MAX(route_work.made, *number);
        *pair = (struct route_pair){hop, from, to, false, pair->panels};
        pair->panels.count = 0;
    }
    pair = &route_work.pairs.items[*number - 1];
    pair->fresh |= fresh;
    parcc_panels_add(&pair->panels, bytes);
}

/* Returns the most that any site receives. */
static long route_weigh(const parcc_flows *flows)
{
    long i, most = 0;
    int site;
    memset(route_work.loads, 0, route_work.sites * sizeof *route_work.loads);
    for (i = 0; i < flows->count; i++) {
        const struct parcc_flow *flow = &flows->items[i];
        long size = parcc_panel_bytes(flow->bytes);
        PARCC_EACH_MEMBER (site, &flow->to) {
            route_work.loads[flow->source].out += size;
            route_work.loads[site].in += size;
            most = PARCC_MAX(most, route_work.loads[site].in);
        }
    }
    return most;
}

static void route_relay(const struct parcc_flow *flow, struct parcc_panel slice, int wave)
{
    int site, relay = parcc_siteset_next(&flow->to, 0);
    PARCC_EACH_MEMBER (site, &flow->to)
        if (route_work.loads[site].relayed < route_work.loads[relay].relayed)
            relay = site;
    route_work.loads[relay].relayed += parcc_panel_bytes(slice);
    route_add(wave, flow->source, relay, slice, flow->fresh);
    PARCC_EACH_MEMBER (site, &flow->to)
        if (site != relay)
            route_add(wave + 1, relay, site, slice, false);
}

/* A panel is cut between its rows, and a single row anywhere. */
static void route_slices(const struct parcc_flow *flow, int readers)
{
    struct parcc_panel rest = flow->bytes;
    long each = (parcc_panel_bytes(rest) + readers - 1) / readers;
    long waves = PARCC_MAX(PARCC_MIN(each / ROUTE_SLACK, route_work.waves), 1);
    uintptr_t size = parcc_round_up((each + waves - 1) / waves, ROUTE_SLICE);
    uintptr_t length = rest.first.end - rest.first.begin;
    int i;
    for (i = 0; parcc_panel_bytes(rest) > 0; i++) {
        struct parcc_panel slice = rest;
        if (flow->bytes.rows > 1) {
            slice.rows = PARCC_MIN((size + length - 1) / length, rest.rows);
            rest.rows -= slice.rows;
            rest.first.begin += slice.rows * rest.stride;
            rest.first.end += slice.rows * rest.stride;
        } else {
            rest.first.begin = slice.first.end = PARCC_MIN(rest.first.begin + size, rest.first.end);
        }
        route_relay(flow, slice, i / readers);
    }
}

static void route_flow(const struct parcc_flow *flow, long most_received)
{
    int site, readers = 0;
    PARCC_EACH_MEMBER (site, &flow->to)
        readers++;
    if (readers < ROUTE_FEWEST_READERS ||
        route_work.loads[flow->source].out <= 2 * most_received + ROUTE_SLACK) {
        PARCC_EACH_MEMBER (site, &flow->to)
            route_add(0, flow->source, site, flow->bytes, flow->fresh);
        return;
    }
    route_slices(flow, readers);
}

static long route_move_size(const parcc_panels *panels)
{
    return panels->count ? (long)(sizeof(struct parcc_move) + panels->count * sizeof *panels->items)
                         : 0;
}

static void route_write(struct parcc_buffer *script, int hop, int peer, bool sends,
                        const parcc_panels *panels)
{
    struct parcc_move move = {hop, peer, sends, (int)panels->count};
    if (panels->count == 0)
        return;
    parcc_buffer_add(script, &move, sizeof move);
    parcc_buffer_add(script, panels->items, panels->count * (long)sizeof *panels->items);
}

static void route_add_bulk(parcc_panels *bulk, struct parcc_range range)
{
    if (range.end - range.begin >= PARCC_HUGE_PAGE / 2)
        *PARCC_PUSH(*bulk) = PARCC_ONE_ROW(range);
}

/* Adds the stretches of a set that are long, and have only short gaps. */
static void route_find_bulk(const struct parcc_bytes *bytes, parcc_panels *bulk)
{
    const struct parcc_range *ranges = bytes->ranges.items;
    long i, first = 0;
    for (i = 0; i < bytes->ranges.count; i++) {
        if (i + 1 < bytes->ranges.count &&
            ranges[i + 1].begin - ranges[i].end <= ranges[i].end - ranges[i].begin)
            continue;
        route_add_bulk(bulk, (struct parcc_range){ranges[first].begin, ranges[i].end});
        first = i + 1;
    }
    for (i = 0; i < bytes->panels.count; i++) {
        struct parcc_panel panel = bytes->panels.items[i];
        if (2 * (panel.first.end - panel.first.begin) >= panel.stride)
            route_add_bulk(bulk, parcc_panel_hull(panel));
    }
}

/* Appends a part's head, which so far counts only its messages, and the moves that are advice. */
static void route_write_head(struct parcc_buffer *script, struct parcc_part part,
                             const struct parcc_access *access)
{
    static parcc_panels twins, bulk;
    long i;
    for (twins.count = bulk.count = i = 0; i < access->partial.ranges.count; i++)
        *PARCC_PUSH(twins) = PARCC_ONE_ROW(access->partial.ranges.items[i]);
    route_find_bulk(&access->needed, &bulk);
    route_find_bulk(&access->full, &bulk);
    part.size += route_move_size(&twins) + route_move_size(&bulk);
    parcc_buffer_add(script, &part, sizeof part);
    route_write(script, PARCC_TWIN, 0, false, &twins);
    route_write(script, PARCC_BULK, 0, false, &bulk);
}

static void route_count(struct parcc_part *part, const struct route_pair *pair)
{
    part->size += route_move_size(&pair->panels);
    part->hops = PARCC_MAX(part->hops, pair->hop + 1);
    part->early &= !pair->fresh;
}

static void route_write_heads(const struct parcc_access *accesses, struct parcc_part *parts,
                              struct parcc_buffer *scripts)
{
    const struct route_pair *pairs = route_work.pairs.items;
    long i;
    int site;
    for (site = 0; site < route_work.sites; site++)
        parts[site] = (struct parcc_part){parts[site].units, parts[site].window, 0, 0, true};
    for (i = 0; i < route_work.pairs.count; i++) {
        route_count(&parts[pairs[i].from], &pairs[i]);
        route_count(&parts[pairs[i].to], &pairs[i]);
    }
    parcc_buffer_add(scripts, parts, sizeof *parts);
    for (site = 1; site < route_work.sites; site++)
        route_write_head(&scripts[site], parts[site], &accesses[site]);
}

PARCC_SHARED void parcc_route(const parcc_flows *flows, const struct parcc_access *accesses,
                              struct parcc_part *parts, int sites, struct parcc_buffer *scripts,
                              struct parcc_traffic *traffic)
{
    long i, most_received;
    if (route_work.sites != sites) {
        parcc_release(route_work.numbers);
        route_work.numbers =
            parcc_alloc((ROUTE_MOST_WAVES + 1L) * sites * sites, sizeof *route_work.numbers, true);
        route_work.sites = sites;
    }
    route_work.pairs.count = 0;
    /* A later part does better to send all in its first hop, which computing hides. */
    route_work.waves = PARCC_BUFFER_SIZE(*scripts) ? 1 : ROUTE_MOST_WAVES;
    most_received = route_weigh(flows);
    for (i = 0; i < flows->count; i++)
        route_flow(&flows->items[i], most_received);
    route_write_heads(accesses, parts, scripts);
    for (i = 0; i < route_work.pairs.count; i++) {
        const struct route_pair *pair = &route_work.pairs.items[i];
        route_write(&scripts[pair->from], pair->hop, pair->to, true, &pair->panels);
        route_write(&scripts[pair->to], pair->hop, pair->from, false, &pair->panels);
        *route_number(pair->hop, pair->from, pair->to) = 0;
        traffic->bytes += parcc_panels_bytes(&pair->panels);
        traffic->messages++;
    }
}
