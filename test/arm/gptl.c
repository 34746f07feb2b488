/* Prints what GPTL counted of 50 million instructions. */
#include "test/check.h"

#include <rankscope/gptl/gptl.h>

int main(void)
{
    const char *names[] = {"PAPI_TOT_INS", "GPTL_IPC", "PAPI_BR_MSP"};
    CHECK_EQUAL(GPTL_PAPIlibraryinit(), 0);
    for (int i = 0, code; i < 3; i++)
        CHECK(GPTLevent_name_to_code(names[i], &code) == 0 && GPTLsetoption(code, 1) == 0);
    CHECK(GPTLinitialize() == 0 && GPTLstart("work") == 0);
    long rounds = 25000000;
    __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(rounds) : : "cc");
    CHECK_EQUAL(GPTLstop("work"), 0);
    for (int i = 0; i < 3; i++) {
        double value;
        if (GPTLget_eventvalue("work", names[i], 0, &value) == 0)
            printf("%s %f\n", names[i], value);
    }
    return GPTLpr(0);
}
