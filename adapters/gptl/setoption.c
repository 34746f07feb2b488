#include "adapters/gptl/setoption.h"

#include "adapters/gptl/error.h"
#include "adapters/gptl/events.h"
#include "adapters/gptl/state.h"
#include "adapters/gptl/sync.h"
#include "include/rankscope/gptl_shared.h"

int rs_gptl_option_set(enum rs_gptl_option option, int value)
{
    const struct rs_gptl_option_rule *rule = &rs_gptl_option_rules[option];
    if (value < rule->least || value > rule->most)
        return rs_gptl_fail(RS_GPTL_BAD_OPTION, "%s must be from %d to %d, not %d", rule->name,
                            rule->least, rule->most, value);
    rs_gptl_options[option] = value;
    if (option == RS_GPTL_SYNC_MPI)
        rs_gptl_sync_set(value);
    if (rs_gptl_options[RS_GPTL_VERBOSE])
        printf("GPTLsetoption: %s = %d\n", rule->name, value);
    return 0;
}

static int too_late(const char *function)
{
    return rs_gptl_fail(RS_GPTL_LATE_OPTION, "%s must be called before GPTLinitialize", function);
}

RS_EXPORT int GPTLsetoption(int option, int value)
{
    if (rs_gptl.initialized)
        return too_late(__func__);
    if (option >= 0 && option <= RS_GPTL_METHOD && rs_gptl_option_rules[option].name)
        return rs_gptl_option_set(option, value);
    for (const struct rs_gptl_option_number *own = rs_gptl_dialect.options; own->number; own++)
        if (own->number == option)
            return rs_gptl_option_set(own->option, value);
    return rs_gptl_event_set(option, value);
}

RS_EXPORT int GPTLsetutr(int clock)
{
    return rs_gptl.initialized ? too_late(__func__) : rs_gptl_option_set(RS_GPTL_CLOCK, clock);
}
