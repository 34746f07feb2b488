/* RANKSCOPE_TRACE_START, as people type it. */
#include "base/compiler.h"
#include "sources/trace/start.h"
#include "test/check.h"

static struct rs_trace_start parsed(const char *text, enum rs_trace_trigger trigger)
{
    struct rs_trace_start start;
    CHECK(rs_trace_parse_start(text, &start));
    CHECK_EQUAL(start.trigger, trigger);
    return start;
}

int main(void)
{
    const char *at_once[] = {"", "0", "0 s", "init", "MPI_Init"};
    for (size_t i = 0; i < RS_COUNT_OF(at_once); i++)
        parsed(at_once[i], RS_TRIGGER_INIT);

    const char *controlled[] = {"pcontrol", "PCONTROL", "MPI_Pcontrol"};
    for (size_t i = 0; i < RS_COUNT_OF(controlled); i++)
        parsed(controlled[i], RS_TRIGGER_PCONTROL);

    const char *times[] = {"90", "90s", "90 S", "1.5m", "1:30", "time:90", "Time = 1:30"};
    for (size_t i = 0; i < RS_COUNT_OF(times); i++)
        CHECK_EQUAL(parsed(times[i], RS_TRIGGER_TIME).milliseconds, 90000);

    const char *regions[] = {"region:Io::a b", "REGION=Io::a b", "Region : Io::a b",
                             "region Io::a b"};
    for (size_t i = 0; i < RS_COUNT_OF(regions); i++)
        CHECK_TEXT(parsed(regions[i], RS_TRIGGER_REGION).region, "Io::a b");

    const char *senseless[] = {"solve", "region", "region:", "regional", "-5", "5 apples", "time:"};
    for (size_t i = 0; i < RS_COUNT_OF(senseless); i++) {
        struct rs_trace_start start;
        CHECK(!rs_trace_parse_start(senseless[i], &start));
        CHECK_EQUAL(start.trigger, RS_TRIGGER_INIT);
    }
    return 0;
}
