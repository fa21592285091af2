/* The directory and its exchanges, against a model that tracks every byte by itself. */
#include "check.h"

#include "itermap/exchange.h"

enum { BASE = 1 << 20, SPACE = 3000, SITES = 4, PARTS = 2, DEALS = 12, TRIALS = 300 };

typedef struct Byte {
    int source;
    unsigned holders;
} Byte;

static Byte model[SPACE];
static long folded_flows;

/* Most panels share a stride, as those of one matrix do. */
static struct parcc_panel draw_panel(void)
{
    uintptr_t stride = draw(8) ? 40 : 20 + draw(40), rows = 2 + draw(SPACE / (long)stride - 2);
    uintptr_t begin = BASE + draw(SPACE - (long)(rows * stride));
    return (struct parcc_panel){{begin, begin + 1 + draw((long)stride - 1)}, stride, rows};
}

static void draw_bytes(struct parcc_bytes *bytes, long most_panels)
{
    if (draw(4) == 0) {
        uintptr_t begin = draw(SPACE);
        parcc_spans_add(&bytes->ranges, BASE + begin, BASE + begin + draw(SPACE - (long)begin));
    }
    for (long count = draw(most_panels + 1); count > 0; count--)
        *PARCC_PUSH(bytes->panels) = draw_panel();
}

static bool panel_has(struct parcc_panel panel, uintptr_t address)
{
    uintptr_t row = panel.stride ? (address - panel.first.begin) / panel.stride : 0;
    return address >= panel.first.begin && row < panel.rows &&
           address - row * panel.stride < panel.first.end;
}

static bool bytes_have(const struct parcc_bytes *bytes, uintptr_t address)
{
    for (long i = 0; i < bytes->ranges.count + bytes->panels.count; i++)
        if (panel_has(parcc_bytes_item(bytes, i), address))
            return true;
    return false;
}

/* Returns the sites that must be sent the byte. */
static unsigned model_exchange(Byte *byte, uintptr_t address, const struct parcc_access *accesses)
{
    unsigned wanted = 0;
    for (int site = 0; site < SITES; site++)
        if (bytes_have(&accesses[site].needed, address))
            wanted |= 1U << site & ~byte->holders;
    byte->holders |= wanted;
    for (int site = 0; site < SITES; site++)
        if (bytes_have(&accesses[site].partial, address))
            *byte = (Byte){0, 1 | (byte->holders & 1U << site)};
    for (int site = 0; site < SITES; site++)
        if (bytes_have(&accesses[site].full, address))
            *byte = (Byte){site, 1U << site};
    return wanted;
}

static void check_exchange(const struct parcc_access *accesses)
{
    static parcc_flows flows;
    unsigned sent[SPACE] = {0};
    parcc_exchange_next(&flows);
    for (const struct parcc_flow *flow = flows.items; flow < flows.items + flows.count; flow++) {
        struct parcc_range hull = parcc_panel_hull(flow->bytes);
        CHECK(BASE <= hull.begin && hull.end <= BASE + SPACE);
        folded_flows += flow->bytes.rows > 1;
        for (uintptr_t at = hull.begin; at < hull.end; at++) {
            if (panel_has(flow->bytes, at)) {
                CHECK(!sent[at - BASE] && flow->source == model[at - BASE].source);
                sent[at - BASE] = flow->to.words[0];
            }
        }
    }
    for (int i = 0; i < SPACE; i++)
        CHECK(sent[i] == model_exchange(&model[i], BASE + i, accesses));
}

static struct parcc_segment segment_at(const struct parcc_directory *directory, uintptr_t address)
{
    for (long i = 0; i < directory->folds.count; i++) {
        struct parcc_fold fold = directory->folds.items[i];
        if (fold.begin <= address && address < fold.end)
            address = fold.begin + (address - fold.begin) % fold.period;
    }
    return *PARCC_FIND_BY_END(directory->segments, 0, address);
}

static void check_map(const struct parcc_directory *directory)
{
    static parcc_spans away;
    away.count = 0;
    parcc_directory_away(directory, &away);
    for (int i = 0; i < SPACE; i++) {
        struct parcc_range range = {BASE + i, BASE + i + 1};
        struct parcc_segment segment = segment_at(directory, range.begin);
        CHECK(segment.source == model[i].source && segment.holders.words[0] == model[i].holders);
        CHECK(model[i].holders & 1 || parcc_spans_hold(&away, range));
        CHECK(model[i].holders & 2 || !parcc_directory_holds(directory, 1, range));
    }
}

static void test_deal(struct parcc_directory *directory, long most_panels)
{
    static struct parcc_access accesses[PARTS * SITES];
    for (int i = 0; i < PARTS * SITES; i++) {
        parcc_access_clear(&accesses[i]);
        if (draw(3) == 0) {
            draw_bytes(&accesses[i].needed, most_panels);
            draw_bytes(&accesses[i].partial, 0);
            draw_bytes(&accesses[i].full, most_panels);
        }
    }
    parcc_exchange_open(directory, accesses, PARTS, SITES);
    for (long part = 0; part < PARTS; part++)
        check_exchange(&accesses[part * SITES]);
    parcc_exchange_close();
    check_map(directory);
}

int main(void)
{
    static struct parcc_directory directory;
    for (int trial = 0; trial < TRIALS; trial++) {
        parcc_directory_reset(&directory);
        for (int i = 0; i < SPACE; i++)
            model[i] = (Byte){0, 1};
        for (int deal = 0; deal < DEALS; deal++)
            test_deal(&directory, draw(3));
    }
    CHECK(folded_flows > TRIALS);
    return 0;
}
