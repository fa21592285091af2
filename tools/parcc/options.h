/* parcc's command line: its own long options, mixed with cc's. */
#ifndef PARCC_OPTIONS_H
#define PARCC_OPTIONS_H

#include "ccflags.h"
#include "pipeline.h"

typedef enum Action {
    ACTION_TRANSLATE,
    ACTION_RUN,
    ACTION_CHECK,
    ACTION_HELP,
    ACTION_VERSION
} Action;

typedef enum Format { FORMAT_NONE, FORMAT_TEXT, FORMAT_JSON, FORMAT_HTML } Format;

typedef VEC(int) RankList;

typedef struct Options {
    Action action;
    CcFlags cc;
    Format report;
    unsigned dumps; /* a set of Dump */
    bool quiet;
    bool link_runtime;
    bool time_loops;
    bool scalapack;
    bool has_crashed;       /* this is a second attempt, without analysis */
    StringList siblings;    /* --with */
    const char *database;   /* -p */
    const char *profile;    /* for the HTML report */
    VEC(Location) required; /* --require-parallel */
    RankList ranks;         /* -n */
    StringList arguments;   /* the program's, after -- */
} Options;

/* `words` ends with NULL. Returns false, having said why, if they make no sense. */
bool options_parse(Arena *arena, Options *options, char *const *words);

void options_print_help(void);

#endif
