/* Preloaded after Rankscope, it has any program measured. */
#include <rankscope.h>

__attribute__((constructor)) static void start(void)
{
    rankscope_start("start");
    rankscope_stop("start");
}
