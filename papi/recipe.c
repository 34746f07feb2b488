#include "papi/recipe.h"

#include "papi/formula.h"
#include "papi/library.h"

#include <string.h>

/* As PAPI does it: in user mode only, unless the name says otherwise. */
static bool encode(const char *name, struct perf_event_attr *event)
{
    enum { KERNEL_AND_USER = 0x9, PERF_EVENT_EXT = 2 };
    *event = (struct perf_event_attr){.size = sizeof *event};
    struct rs_pfm_encoding encoding = {.event = event, .size = sizeof encoding, .cpu = -1};
    if (!rs_pfm_encode || rs_pfm_encode(name, KERNEL_AND_USER, PERF_EVENT_EXT, &encoding) != 0)
        return false;
    event->size = sizeof *event;
    event->exclude_user &= strstr(name, ":u=") != NULL;
    event->exclude_kernel |= !strstr(name, ":k=");
    return encoding.cpu == -1 && !event->sample_period;
}

static bool add_term(struct rs_recipe *recipe, const char *name, int32_t weight, bool *is_hardware)
{
    struct perf_event_attr event;
    if (!encode(name, &event))
        return false;
    uint32_t native = 0;
    while (native < recipe->native_count &&
           memcmp((void *)&recipe->natives[native], (void *)&event, sizeof event) != 0)
        native++;
    if (native == RS_MAX_NATIVES || recipe->term_count == RS_MAX_TERMS)
        return false;
    recipe->natives[native] = event;
    recipe->native_count += native == recipe->native_count;
    recipe->terms[recipe->term_count++] =
        (struct rs_term){(uint8_t)recipe->event_count, (uint8_t)native, weight};
    *is_hardware |= event.type != PERF_TYPE_SOFTWARE && event.type != PERF_TYPE_TRACEPOINT;
    return true;
}

static bool add_terms(struct rs_recipe *recipe, int code, bool *is_hardware)
{
    const PAPI_event_info_t *info = rs_papi_describe(code);
    if (!info || !IS_PRESET(code))
        return info && add_term(recipe, info->symbol, 1, is_hardware);
    int32_t weights[RS_FORMULA_TERMS];
    _Static_assert(RS_FORMULA_TERMS <= PAPI_MAX_INFO_TERMS, "each term has a name");
    if (!rs_formula_weights(info->derived, info->postfix, info->count, weights))
        return false;
    for (unsigned i = 0; i < info->count; i++)
        if (weights[i] && !add_term(recipe, info->name[i], weights[i], is_hardware))
            return false;
    return true;
}

bool rs_recipe_add(struct rs_recipe *recipe, int code)
{
    bool is_hardware = false;
    recipe->is_unknown |= !add_terms(recipe, code, &is_hardware);
    recipe->event_count++;
    return is_hardware || IS_PRESET(code);
}
