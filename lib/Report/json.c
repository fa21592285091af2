/* Verdicts as JSON, for tools and for the web page. docs/remarks.md describes the fields. */
#include "Report/report.h"

#include "CodeGen/embed.h"

/* JSON is Unicode; paths and sources need not be. */
static json_t *sized_text(const char *bytes, gssize size)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, size);
    return json_string(valid);
}

static json_t *text(const char *bytes)
{
    return bytes ? sized_text(bytes, -1) : json_null();
}

static json_t *place(Location location)
{
    if (!location.file)
        return json_null();
    return json_pack("{so si si}", "file", text(location.file), "line", location.line, "column",
                     location.column);
}

static json_t *refusal_to_json(Arena *arena, const Refusal *refusal)
{
    return json_pack("{ss so ss so so}", "tag", refusal_tag(refusal->reason), "message",
                     text(refusal_message(arena, refusal)), "advice",
                     refusal_advice(refusal->reason), "cause", place(refusal->location), "related",
                     place(refusal->related));
}

static json_t *edges_to_json(const Verdict *verdict)
{
    json_t *edges = json_array();
    FOR_EACH (edge, verdict->edges)
        json_array_append_new(
            edges, json_pack("{ss so so so so so so}", "kind", edge.kind, "source",
                             text(edge.source), "source_location", place(edge.source_location),
                             "sink", text(edge.sink), "sink_location", place(edge.sink_location),
                             "distance", text(edge.distance), "broken_by", text(edge.broken_by)));
    return edges;
}

static bool same_name(const char *a, const char *b)
{
    g_autofree char *left = g_path_get_basename(a);
    g_autofree char *right = g_path_get_basename(b);
    return g_str_equal(left, right);
}

/* The profiled program may have been translated from another folder. */
static json_t *find_times(json_t *profile, Location loop)
{
    json_t *entries = json_object_get(profile, "loops");
    json_t *found = NULL;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        const char *file = json_string_value(json_object_get(entry, "file"));
        if (file && json_integer_value(json_object_get(entry, "line")) == loop.line &&
            (found ? g_str_equal(file, loop.file) : same_name(file, loop.file)))
            found = entry;
    }
    return found;
}

static json_t *verdict_to_json(Arena *arena, const Verdict *verdict, json_t *profile)
{
    static const char *const outcomes[] = {
        [OUTCOME_SPLIT] = "split",
        [OUTCOME_AROUND] = "around",
        [OUTCOME_INSIDE] = "inside",
        [OUTCOME_SEQUENTIAL] = "sequential",
    };
    const SourceLoop *source = verdict->loop;
    json_t *loop = place(source->location);
    json_object_update_new(
        loop,
        json_pack("{so ss so so so so so sI sb so sO?}", "function", text(source->function->name),
                  "outcome", outcomes[verdict->outcome], "remark",
                  text(report_verdict(arena, verdict)), "refusal",
                  verdict->outcome == OUTCOME_SEQUENTIAL ? refusal_to_json(arena, &verdict->refusal)
                                                         : json_null(),
                  "hint", text(verdict->hint), "warning", text(verdict->warning), "trips",
                  verdict->trips < 0 ? json_null() : json_integer(verdict->trips), "period",
                  (json_int_t)verdict->period, "uneven", verdict->uneven, "dependences",
                  edges_to_json(verdict), "profile", find_times(profile, source->location)));
    return loop;
}

static json_t *loops_to_json(Arena *arena, const FileReport *file, json_t *profile)
{
    json_t *loops = json_array();
    FOR_EACH (verdict, file->verdicts)
        json_array_append_new(loops, verdict_to_json(arena, verdict, profile));
    return loops;
}

static json_t *calls_to_json(Arena *arena, const FileReport *file)
{
    json_t *calls = json_array();
    FOR_EACH (call, file->library_calls) {
        json_t *entry = place(call.location);
        json_object_set_new(entry, "remark", text(report_library_call(arena, file, &call)));
        json_array_append_new(calls, entry);
    }
    return calls;
}

/* Takes `items`. */
static void extend(json_t *object, const char *key, json_t *items)
{
    json_array_extend(json_object_get(object, key), items);
    json_decref(items);
}

void report_json(Arena *arena, FILE *out, const Report *report)
{
    json_t *root = json_pack("{s[] s[]}", "loops", "library_calls");
    FOR_EACH (file, report->files) {
        extend(root, "loops", loops_to_json(arena, &file, report->profile));
        extend(root, "library_calls", calls_to_json(arena, &file));
    }
    json_dumpf(root, out, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(root);
}

/* The page's data: the loops of each file, with its text. No '<' is left to end the element. */
static GString *page_data(Arena *arena, const Report *report)
{
    json_t *files = json_array();
    FOR_EACH (file, report->files)
        json_array_append_new(files,
                              json_pack("{so so so so}", "path", text(file.unit->path), "text",
                                        sized_text(file.unit->text, (gssize)file.unit->size),
                                        "loops", loops_to_json(arena, &file, report->profile),
                                        "library_calls", calls_to_json(arena, &file)));
    g_autofree char *dumped = json_dumps(files, JSON_COMPACT);
    json_decref(files);
    GString *data = g_string_new(dumped);
    g_string_replace(data, "<", "\\u003c", 0);
    return data;
}

/* page.html, page.css and page.js. The build generates it. */
extern const EmbeddedFile page_files[];

void report_html(Arena *arena, FILE *out, const Report *report)
{
    g_autoptr(GString) data = page_data(arena, report);
    g_autoptr(GString) page = g_string_new(embed_find(page_files, "page.html")->text);
    g_string_replace(page, "@STYLE@", embed_find(page_files, "page.css")->text, 1);
    g_string_replace(page, "@SCRIPT@", embed_find(page_files, "page.js")->text, 1);
    g_string_replace(page, "@DATA@", data->str, 1);
    fputs(page->str, out);
}
