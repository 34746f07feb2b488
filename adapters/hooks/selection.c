#include "adapters/hooks/selection.h"

#include "base/formats/select.h"
#include "base/patterns.h"
#include "base/settings.h"
#include "core/helper.h"
#include "core/map.h"
#include "core/module.h"
#include "core/record.h"
#include "core/slow.h"
#include "core/warn.h"

#include <string.h>

#define INCLUDE rs_setting_text(RS_SETTING_INCLUDE)
#define EXCLUDE rs_setting_text(RS_SETTING_EXCLUDE)

enum { PATIENCE_SECONDS = 60 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rs_map verdicts = RS_EMPTY_MAP;
static const bool answers[] = {false, true};
static bool any_included, given_up;
static struct rs_helper helper = {.socket = -1};

static void start_helper(void)
{
    rs_helper_end(&helper);
    rs_helper_start(&helper, (const char *[]){"rankscope-select", INCLUDE, EXCLUDE, NULL},
                    PATIENCE_SECONDS);
}

static bool ask_helper(const struct rs_question *question, struct rs_verdict *verdict)
{
    return rs_helper_send(&helper, question, sizeof *question) &&
           rs_helper_receive(&helper, verdict, sizeof *verdict);
}

static bool accept_verdict(struct rs_verdict verdict)
{
    any_included |= verdict.included;
    return verdict.included && !verdict.excluded;
}

static bool judge_code(struct rs_code code)
{
    static struct rs_question question;
    const struct rs_module_block *module = rs_record_block(code.module);
    question.address = code.address;
    if (given_up || !module || module->block.filled > sizeof question.module)
        return true;
    memcpy(question.module, module, module->block.filled);

    struct rs_verdict verdict;
    if (ask_helper(&question, &verdict))
        return accept_verdict(verdict);
    start_helper();
    if (ask_helper(&question, &verdict))
        return accept_verdict(verdict);
    given_up = true;
    rs_warn("patterns", "RANKSCOPE_INCLUDE and RANKSCOPE_EXCLUDE are not applied, as "
                        "lib/rankscope/rankscope-select does not answer; all functions are timed");
    return true;
}

bool rs_selects_address(const void *function)
{
    if (!*INCLUDE && !*EXCLUDE)
        return true;
    struct rs_code code = rs_module_locate(function);
    RS_SLOW_PATH(&lock);
    const bool *known = rs_map_get(&verdicts, code.address, code.module);
    if (!known) {
        known = &answers[judge_code(code)];
        rs_map_put(&verdicts, code.address, code.module, (void *)known);
    }
    return *known;
}

bool rs_selects_name(const char *name, const char *file)
{
    if (!*INCLUDE && !*EXCLUDE)
        return true;
    RS_SLOW_PATH(&lock);
    return accept_verdict(rs_patterns_judge(INCLUDE, EXCLUDE, name, file));
}

void rs_selection_finish(void)
{
    RS_SLOW_PATH(&lock);
    rs_helper_end(&helper);
    /* One pattern may be meant for other ranks, but a list that selects nothing is a mistake. */
    if (*INCLUDE && !any_included && !given_up)
        rs_warn(
            "patterns",
            "RANKSCOPE_INCLUDE=%.200s matched no function that ran, so none was timed; a pattern "
            "must match a whole name, as in 'solver::*' or 'file:solver.f90'",
            INCLUDE);
    given_up = true;
}
