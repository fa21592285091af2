/* Tells the user what became of each loop: as compiler remarks, as JSON, or as a web page. */
#ifndef PARCC_REPORT_REPORT_H
#define PARCC_REPORT_REPORT_H

#include "CodeGen/offload.h"
#include "Partition/verdict.h"

#include <jansson.h>
#include <stdio.h>

typedef struct FileReport {
    const Unit *unit;
    VerdictList verdicts;
    LibraryCallList library_calls;
    bool offloads; /* those calls */
} FileReport;

typedef struct Report {
    VEC(FileReport) files;
    json_t *profile; /* as PARCC_PROFILE wrote it, or NULL */
} Report;

/* A message in clang's style, with the source line and a caret; in colour on a terminal.
 * `severity` is "error", "warning", "remark" or "note". */
void report_diagnostic(FILE *out, const Unit *unit, Location location, const char *severity,
                       const char *message);

/* "split: independent iterations", "sequential: ... [tag]" */
const char *report_verdict(Arena *arena, const Verdict *verdict);

/* The verdict as a diagnostic that starts with `prefix`, and its notes. */
void report_explain(Arena *arena, FILE *out, const Unit *unit, const Verdict *verdict,
                    const char *severity, const char *prefix);

const char *report_library_call(Arena *arena, const FileReport *file, const LibraryCall *call);

void report_remarks(Arena *arena, FILE *out, const FileReport *file);

/* "kernel.c: 7 loops: 3 split, ..." */
const char *report_summary(Arena *arena, const FileReport *file);

void report_json(Arena *arena, FILE *out, const Report *report);
void report_html(Arena *arena, FILE *out, const Report *report);

#endif
