/* Built with papi/library.c for some place of PAPI's, it prints which file that finds. */
#include "papi/library.h"

#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    const char *problem = rs_papi_open();
    Dl_info found;
    if (problem || !dladdr((void *)rs_papi.read, &found))
        return 1;
    puts(found.dli_fname);
    return 0;
}
