/* The geometry of panels. */
#include "itermap/panel.h"

PARCC_SHARED struct parcc_range parcc_panel_hull(struct parcc_panel panel)
{
    panel.first.end += (panel.rows - 1) * panel.stride;
    return panel.first;
}

PARCC_SHARED long parcc_panel_bytes(struct parcc_panel panel)
{
    return (long)((panel.first.end - panel.first.begin) * panel.rows);
}

PARCC_SHARED void parcc_panel_unfold(struct parcc_panel panel, struct parcc_range within,
                                     parcc_spans *set)
{
    uintptr_t row = 0, length = panel.first.end - panel.first.begin, at;
    if (panel.rows > 1 && within.begin > panel.first.begin)
        row = (within.begin - panel.first.begin) / panel.stride;
    for (at = panel.first.begin + row * panel.stride; row < panel.rows && at < within.end;
         row++, at += panel.stride)
        parcc_spans_add(set, PARCC_MAX(at, within.begin), PARCC_MIN(at + length, within.end));
}

static bool panel_adjoins(struct parcc_panel left, struct parcc_panel right)
{
    return left.first.end == right.first.begin && left.rows == right.rows &&
           left.stride == right.stride &&
           (left.rows == 1 || right.first.end - left.first.begin <= left.stride);
}

PARCC_SHARED void parcc_panels_add(parcc_panels *panels, struct parcc_panel panel)
{
    if (panels->count > 0 && panel_adjoins(panels->items[panels->count - 1], panel))
        panels->items[panels->count - 1].first.end = panel.first.end;
    else
        *PARCC_PUSH(*panels) = panel;
}

PARCC_SHARED long parcc_panels_bytes(const parcc_panels *panels)
{
    long i, bytes = 0;
    for (i = 0; i < panels->count; i++)
        bytes += parcc_panel_bytes(panels->items[i]);
    return bytes;
}

PARCC_SHARED struct parcc_panel parcc_bytes_item(const struct parcc_bytes *bytes, long index)
{
    return index < bytes->ranges.count ? PARCC_ONE_ROW(bytes->ranges.items[index])
                                       : bytes->panels.items[index - bytes->ranges.count];
}

PARCC_SHARED void parcc_bytes_append(struct parcc_bytes *bytes, const struct parcc_bytes *other)
{
    PARCC_APPEND(bytes->ranges, other->ranges);
    PARCC_APPEND(bytes->panels, other->panels);
}

PARCC_SHARED void parcc_bytes_unfold(struct parcc_bytes *bytes)
{
    const struct parcc_panel *panels = bytes->panels.items;
    long i;
    for (i = 0; i < bytes->panels.count; i++)
        parcc_panel_unfold(panels[i], parcc_panel_hull(panels[i]), &bytes->ranges);
    if (bytes->panels.count)
        parcc_spans_normalize(&bytes->ranges);
    bytes->panels.count = 0;
}
