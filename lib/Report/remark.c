/* Verdicts as text, laid out as clang lays out its diagnostics. */
#include "Report/report.h"

#include <glib.h>
#include <string.h>

static const char bold[] = "\033[1m", green[] = "\033[1;32m", plain[] = "\033[0m";

/* `escape` if `out` shows colour. */
static const char *style(FILE *out, const char *escape)
{
    const char *off = g_getenv("NO_COLOR");
    return g_log_writer_supports_color(fileno(out)) && !(off && *off) ? escape : "";
}

static const char *severity_colour(const char *severity)
{
    switch (severity[0]) {
    case 'e':
        return "\033[1;31m";
    case 'w':
        return "\033[1;35m";
    case 'r':
        return "\033[1;34m";
    default:
        return "\033[1;36m";
    }
}

/* The line at `location` without its ending, or NULL if it cannot be read. */
static char *source_line(const Unit *unit, Location location)
{
    g_autofree char *header = NULL;
    const char *text = unit->text;
    size_t size = unit->size;
    if (!g_str_equal(location.file, unit->path)) {
        if (!g_file_get_contents(location.file, &header, &size, NULL))
            return NULL;
        text = header;
    }
    const char *end = text + size;
    for (unsigned line = 1; text < end && line < location.line; text++)
        line += text_ends_line(text, end);
    return g_strchomp(g_strndup(text, strcspn(text, "\r\n")));
}

/* Columns count bytes. The caret is indented by the line's own tabs, and a space a character. */
static void print_excerpt(FILE *out, const char *line, Location location)
{
    g_autofree char *shown = g_utf8_make_valid(line, -1);
    g_autofree char *before = g_utf8_make_valid(line, location.column ? location.column - 1 : 0);
    for (char *c = shown; *c; c++)
        if (g_ascii_iscntrl(*c) && *c != '\t')
            *c = ' ';
    fprintf(out, "%5u | %s\n      | ", location.line, shown);
    for (const char *c = before; *c; c = g_utf8_next_char(c))
        fputc(*c == '\t' ? '\t' : ' ', out);
    fprintf(out, "%s^%s\n", style(out, green), style(out, plain));
}

static void print_heading(FILE *out, Location location, const char *severity, const char *message)
{
    fprintf(out, "%s%s:%u:%u: %s%s: %s", style(out, bold), location.file, location.line,
            location.column, style(out, severity_colour(severity)), severity, style(out, plain));
    fprintf(out, "%s%s%s\n", style(out, severity[0] == 'n' ? "" : bold), message,
            style(out, plain));
}

void report_diagnostic(FILE *out, const Unit *unit, Location location, const char *severity,
                       const char *message)
{
    print_heading(out, location, severity, message);
    g_autofree char *line = source_line(unit, location);
    if (line && location.column <= strlen(line))
        print_excerpt(out, line, location);
}

const char *report_verdict(Arena *arena, const Verdict *verdict)
{
    switch (verdict->outcome) {
    case OUTCOME_SPLIT:
        return arena_printf(arena, "split: %s", verdict->summary);
    case OUTCOME_AROUND:
        return "in order: the loops inside it are split";
    case OUTCOME_INSIDE:
        return "nested: runs as part of an enclosing loop";
    case OUTCOME_SEQUENTIAL:
        break;
    }
    return arena_printf(arena, "sequential: %s [%s]", refusal_message(arena, &verdict->refusal),
                        refusal_tag(verdict->refusal.reason));
}

static bool is_elsewhere(Location location, Location loop)
{
    return location.file && (location.line != loop.line || location.column != loop.column ||
                             !g_str_equal(location.file, loop.file));
}

static void print_refusal_notes(Arena *arena, FILE *out, const Unit *unit, const Verdict *verdict)
{
    const Refusal *refusal = &verdict->refusal;
    Location loop = verdict->loop->location;
    if (is_elsewhere(refusal->location, loop))
        report_diagnostic(out, unit, refusal->location, "note",
                          refusal->related.file ? "one access is here" : "the cause is here");
    if (refusal->related.file)
        report_diagnostic(out, unit, refusal->related, "note", "the other is here");
    if (refusal->reason != REASON_SMALL)
        print_heading(out, loop, "note",
                      arena_printf(arena, "to unlock it, %s", refusal_advice(refusal->reason)));
}

void report_explain(Arena *arena, FILE *out, const Unit *unit, const Verdict *verdict,
                    const char *severity, const char *prefix)
{
    Location loop = verdict->loop->location;
    report_diagnostic(out, unit, loop, severity,
                      arena_printf(arena, "%s%s", prefix, report_verdict(arena, verdict)));
    if (verdict->outcome == OUTCOME_SEQUENTIAL)
        print_refusal_notes(arena, out, unit, verdict);
    if (verdict->is_driven && verdict->outcome == OUTCOME_SEQUENTIAL)
        print_heading(out, loop, "note", "the loops inside it keep their data on other nodes");
    if (verdict->hint)
        print_heading(out, loop, "note",
                      arena_printf(arena, "%s would make it faster", verdict->hint));
}

const char *report_library_call(Arena *arena, const FileReport *file, const LibraryCall *call)
{
    return arena_printf(arena, "library: '%s' %s", call->name,
                        file->offloads
                            ? "runs on all ranks when that pays; link with ScaLAPACK"
                            : "could run on all ranks, with other rounding; pass --scalapack");
}

void report_remarks(Arena *arena, FILE *out, const FileReport *file)
{
    FOR_EACH (verdict, file->verdicts)
        report_explain(arena, out, file->unit, verdict, "remark", "");
    FOR_EACH (call, file->library_calls)
        report_diagnostic(out, file->unit, call.location, "remark",
                          report_library_call(arena, file, &call));
}

const char *report_summary(Arena *arena, const FileReport *file)
{
    size_t count[OUTCOME_SEQUENTIAL + 1] = {0};
    FOR_EACH (verdict, file->verdicts)
        count[verdict->outcome]++;
    size_t total = file->verdicts.count;
    size_t linked = count[OUTCOME_AROUND] + count[OUTCOME_INSIDE];
    return arena_printf(arena, "%s: %zu %s: %zu split, %s%zu sequential%s%s", file->unit->path,
                        total, total == 1 ? "loop" : "loops", count[OUTCOME_SPLIT],
                        linked ? arena_printf(arena, "%zu inside or around those, ", linked) : "",
                        count[OUTCOME_SEQUENTIAL],
                        count[OUTCOME_SEQUENTIAL] ? " (--report says why)" : "",
                        file->library_calls.count && !file->offloads
                            ? "; --scalapack could spread its library calls"
                            : "");
}
