/* The columns of the refusal table. */
#include "IR/refusal.h"

bool refuse(Refusal *refusal, Reason reason, Location location, const char *culprit)
{
    if (refusal->reason == REASON_NONE)
        *refusal = (Refusal){.reason = reason, .culprit = culprit, .location = location};
    return false;
}

const char *refusal_tag(Reason reason)
{
#define X(name, tag, message, advice) tag,
    static const char *const tags[] = {"", REFUSALS(X)};
#undef X
    return tags[reason];
}

const char *refusal_advice(Reason reason)
{
#define X(name, tag, message, advice) advice,
    static const char *const advices[] = {"", REFUSALS(X)};
#undef X
    return advices[reason];
}

const char *refusal_message(Arena *arena, const Refusal *refusal)
{
    switch (refusal->reason) {
#define X(name, tag, message, advice)                                                              \
    case REASON_##name:                                                                            \
        return arena_printf(arena, message, refusal->culprit);
        REFUSALS(X)
#undef X
    case REASON_NONE:
        break;
    }
    return "";
}
