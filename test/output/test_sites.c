/* The summary's labels tell call sites apart within its width, and have no needless offsets. */
#include "output/summary/sites.h"
#include "test/check.h"

static struct rs_shown_site site(const char *at, const char *caller, const char *callers)
{
    return (struct rs_shown_site){rs_intern("MPI_Send"), rs_intern(at), rs_intern(caller),
                                  rs_intern(callers), 0};
}

#define CHECK_LABEL(sites, which, text) \
    CHECK_TEXT(rs_string(rs_site_label(sites, sizeof(sites) / sizeof *(sites), which)), text)
#define LAYER "ns::Communicator::exchange_with_all_neighbours at lib.so+0x20 < "

int main(void)
{
    const struct rs_shown_site plain[] = {
        site("lib.so+0x1", "forward", ""), site("lib.so+0x2", "reverse", ""),
        site("lib.so+0x3", "reverse", ""), site("lib.so+0x4", "", "")};
    CHECK_LABEL(plain, 0, "forward");
    CHECK_LABEL(plain, 1, "reverse at 0x2");
    CHECK_LABEL(plain, 3, "lib.so+0x4");

    const struct rs_shown_site chains[] = {site("lib.so+0x1", "send", LAYER "setup at lib.so+0x30"),
                                           site("lib.so+0x1", "send", LAYER "step at lib.so+0x40"),
                                           site("lib.so+0x1", "send", LAYER "step at lib.so+0x50"),
                                           site("a.c:1", "send", "main at a.c:9")};
    CHECK_LABEL(chains, 0, "... < setup");
    CHECK_LABEL(chains, 1, "... < step at 0x40");
    CHECK_LABEL(chains, 2, "... < step at 0x50");
    CHECK_LABEL(chains, 3, "a.c:1 < main at a.c:9");
    return 0;
}
