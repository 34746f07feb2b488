/* Settings as people type them. */
#include "base/settings.h"

#include "test/check.h"

#include <unistd.h>

static const struct {
    enum rs_setting setting;
    const char *typed;
    const char *clean; /* NULL if it is refused */
} VALUES[] = {
    {RS_SETTING_ENABLE, " OFF\r", "off"},
    {RS_SETTING_ENABLE, "0", "off"},
    {RS_SETTING_ENABLE, "'Yes'", "on"},
    {RS_SETTING_ENABLE, "of", NULL},
    {RS_SETTING_EVENTS, "None", ""},
    {RS_SETTING_EVENTS, "on", "default"},
    {RS_SETTING_EVENTS, " ipc, l2mrt", "ipc, l2mrt"},
    {RS_SETTING_PIN, "Cores", "core"},
    {RS_SETTING_PIN, "none", "off"},
    {RS_SETTING_PIN, "1", "core"},
    {RS_SETTING_PIN, "socket", NULL},
    {RS_SETTING_SUMMARY, "STDOUT", "stdout"},
    {RS_SETTING_SUMMARY, "no", "off"},
    {RS_SETTING_SUMMARY, "Results", "Results"},
    {RS_SETTING_OUTPUT, " \"My Runs/\"\n", "My Runs/"},
    {RS_SETTING_OUTPUT, "~/runs/", "/home/me/runs/"},
    {RS_SETTING_SPOOL, "~old", "~old"},
    {RS_SETTING_EXCLUDE, "~", "~"},
    {RS_SETTING_TRACE_EVENTS, "1,000,000", "1000000"},
    {RS_SETTING_TRACE_EVENTS, "250 000", "250000"},
    {RS_SETTING_TRACE_EVENTS, "1.5M", "1500000"},
    {RS_SETTING_TRACE_EVENTS, "2e5", "200000"},
    {RS_SETTING_TRACE_EVENTS, "99999999999999999999999", NULL},
    {RS_SETTING_STACKS, "1", "on"},
    {RS_SETTING_STACKS, "0", "off"},
    {RS_SETTING_STACKS, " No", "off"},
    {RS_SETTING_STACKS, "250 Hz", "250"},
    {RS_SETTING_STACKS, "1kHz", "1000"},
    {RS_SETTING_STACKS, "20/s", "20"},
    {RS_SETTING_STACKS, "5000", NULL},
    {RS_SETTING_STACKS, "often", NULL},
    {RS_SETTING_CALLERS, "9", NULL},
    {RS_SETTING_CALLERS, "-1", NULL},
    {RS_SETTING_MEMORY, "1.5 GiB", "1536"},
    {RS_SETTING_MEMORY, "64mb", "64"},
    {RS_SETTING_MEMORY, "0", NULL},
    {RS_SETTING_TIMEOUT, "0", "0"},
    {RS_SETTING_TIMEOUT, "1,5 s", "1.500"},
    {RS_SETTING_TIMEOUT, "0.0001", "0.001"},
    {RS_SETTING_TIMEOUT, "2 Min", "120"},
    {RS_SETTING_TIMEOUT, "1:30:00", "5400"},
    {RS_SETTING_TIMEOUT, "None", ""},
    {RS_SETTING_TIMEOUT, "1,500", NULL},
    {RS_SETTING_TIMEOUT, "off", NULL},
    {RS_SETTING_TIMEOUT, "1::2", NULL},
};

static char complaints[4096];

static void complain(const char *variable, const char *message)
{
    size_t used = strlen(complaints);
    snprintf(complaints + used, sizeof complaints - used, "%s: %s\n", variable, message);
}

static void names_in_any_case(void)
{
    static char *entries[] = {
        "RANKSCOPE_PIN=core", "rankscope_pin=off", "Rankscope_Trace=1",     "RANKSCOPE_OUPUT=a.h5",
        "RANKSCOPE_POLLS=x",  "RANKSCOPE_SPOOL=",  "RANKSCOPE_ROOT=/share", NULL};
    char **original = environ;
    environ = entries;
    rs_settings_load(complain);
    environ = original;
    CHECK_TEXT(rs_setting_text(RS_SETTING_PIN), "core");
    CHECK_TEXT(rs_setting_text(RS_SETTING_POLLS), "sample");
    CHECK_EQUAL(rs_setting_number(RS_SETTING_TRACE), 1);
    CHECK_EQUAL(rs_setting_number(RS_SETTING_TIMEOUT), -1);
    CHECK(!rs_setting_given(RS_SETTING_SPOOL) && !rs_setting_given(RS_SETTING_OUTPUT));
    CHECK(strstr(complaints, "Did you mean RANKSCOPE_OUTPUT?"));
    CHECK(strstr(complaints, "the choices are sample and all"));
    CHECK(!strstr(complaints, "ROOT"));
}

int main(void)
{
    setenv("HOME", "/home/me", true);
    for (size_t index = 0; index < RS_COUNT_OF(VALUES); index++) {
        char problem[200];
        char *clean =
            rs_setting_clean(VALUES[index].setting, VALUES[index].typed, problem, sizeof problem);
        CHECK_TEXT(clean ? clean : "(refused)",
                   VALUES[index].clean ? VALUES[index].clean : "(refused)");
        free(clean);
    }
    names_in_any_case();
    return 0;
}
