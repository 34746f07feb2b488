/* rankscope-events in a build without PAPI. */
#include "papi/absent.h"

#include <stdio.h>

int main(void)
{
    fputs("rankscope: no event can be counted: " RS_WITHOUT_PAPI "\n", stderr);
    return 1;
}
