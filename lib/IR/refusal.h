/* Why a loop stays sequential. This table yields the enum, the tags, and the list in the docs. */
#ifndef PARCC_IR_REFUSAL_H
#define PARCC_IR_REFUSAL_H

#include "IR/ir.h"

/* X(name, stable tag, message about one culprit, what would unlock the loop) */
#define REFUSALS(X)                                                                                \
    X(UNSUPPORTED, "unsupported", "%s is not understood", "move it out of the loop")               \
    X(NO_SITE, "no-site", "the loop is written inside %s",                                         \
      "move the loop to the source file, or make it the first thing in the macro")                 \
    X(PRAGMA, "pragma", "%s keeps the loop sequential", "remove the pragma")                       \
    X(CALL, "call", "the call to '%s' has unknown effects",                                        \
      "move the call out of the loop, or translate the file that defines it with this one")        \
    X(RECURSION, "recursion",                                                                      \
      "recursive '%s' stores, returns or writes through pointers, or prints",                      \
      "link by indices rather than pointers, and report errors in the caller")                     \
    X(STATIC_STATE, "static-state", "a callee keeps state in static '%s'",                         \
      "make it a local, a const or a file-scope variable")                                         \
    X(JUMP, "jump", "%s jumps backwards or into a statement", "write it as a loop or an if")       \
    X(EARLY_EXIT, "early-exit", "%s can leave the loop early",                                     \
      "record the condition in a flag and act on it after the loop")                               \
    X(UNCOUNTED, "uncounted", "'%s' does not give a trip count before the loop starts",            \
      "compare a counter that moves by a fixed step with a bound that the loop does not change")   \
    X(POINTER, "pointer", "what '%s' points to cannot be traced",                                  \
      "index an array instead of following pointers")                                              \
    X(ALLOCATION, "allocation", "memory from '%s' outlives its iteration",                         \
      "allocate in a loop of its own")                                                             \
    X(RECOVERY, "recovery", "the program would survive a failure of '%s', whose size varies",      \
      "allocate the largest size each time, or end the program on failure")                        \
    X(SCALAR, "scalar", "'%s' carries a value from one iteration to the next",                     \
      "compute it from the counter, or give it a value at the top of each iteration")              \
    X(DEPENDENCE, "dependence", "iterations depend on each other: %s",                             \
      "write to a second array, or assert independence with '#pragma parcc parallel'")             \
    X(ORDERED, "ordered", "all the work is in updating %s, whose order matters",                   \
      "for a floating sum, pass -fassociative-math to allow a fixed regrouping")                   \
    X(SMALL, "small", "%s iterations are too few to share out", "none is needed")                  \
    X(SHORT, "short", "%s iterations would divide unevenly, so the loops inside are split",        \
      "none is needed")                                                                            \
    X(LIMIT, "limit", "the loop exceeds the limit on %s", "split it into smaller loops")           \
    X(INTERNAL, "internal", "internal error in %s", "report it, with the loop")

typedef enum Reason {
    REASON_NONE,
#define X(name, tag, message, advice) REASON_##name,
    REFUSALS(X)
#undef X
} Reason;

typedef struct Refusal {
    Reason reason;
    const char *culprit;
    Location location;
    Location related; /* the other access of a dependence; `file` is NULL otherwise */
} Refusal;

/* Records the refusal unless one is recorded already. Returns false, for `return refuse(...)`. */
bool refuse(Refusal *refusal, Reason reason, Location location, const char *culprit);

const char *refusal_tag(Reason reason);
const char *refusal_advice(Reason reason);
const char *refusal_message(Arena *arena, const Refusal *refusal);

#endif
