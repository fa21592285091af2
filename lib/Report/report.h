/* Tells the user what became of each loop: as compiler remarks, as JSON, or as a web page. */
#ifndef PARCC_REPORT_REPORT_H
#define PARCC_REPORT_REPORT_H

#include "Frontend/frontend.h"
#include "Partition/verdict.h"

#include <stdio.h>

typedef struct FileReport {
    const Unit *unit;
    VerdictList verdicts;
} FileReport;

typedef VEC(FileReport) Report;

/* A message in clang's style, with the source line and a caret; in colour on a terminal.
 * `severity` is "error", "warning", "remark" or "note". */
void report_diagnostic(FILE *out, const Unit *unit, Location location, const char *severity,
                       const char *message);

/* One loop's remark, with its notes. */
void report_remark(Arena *arena, FILE *out, const Unit *unit, const Verdict *verdict);

/* "kernel.c: 3 of 7 loops split, ..." */
const char *report_summary(Arena *arena, const FileReport *file);

#endif
