/* Counts the event that the argument names around a known number of page faults. */
#include "test/check.h"

#include <gptl.h>
#include <gptlmpi.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 500, UNAVAILABLE = 77 };

static void touch_pages(void)
{
    size_t page = sysconf(_SC_PAGESIZE);
    char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED && GPTLstart("touch") == 0);
    madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < PAGES; i++)
        memory[i * page] = 1;
    CHECK_EQUAL(GPTLstop("touch"), 0);
}

int main(int argc, char **argv)
{
    int code, count, on;
    char name[128];
    CHECK(argc == 2 && GPTLevent_name_to_code("gptl_ipc", &code) == 0 && code == GPTL_IPC);
    CHECK(GPTLevent_code_to_name(GPTL_L2MRT, name) == 0 && strcmp(name, "GPTL_L2MRT") == 0);
    CHECK(GPTLevent_name_to_code("nonsense", &code) == -1);
    if (GPTL_PAPIlibraryinit() || GPTLevent_name_to_code(argv[1], &code) || GPTLsetoption(code, 1))
        return UNAVAILABLE;
    CHECK(GPTLsetoption(code, 1) == -1 && GPTLevent_code_to_name(code, name) == 0);
    CHECK_EQUAL(GPTLinitialize(), 0);
    touch_pages();
    CHECK_EQUAL(GPTLreset(), 0);
    touch_pages();
    CHECK_EQUAL(GPTLstart("outer"), 0);
    touch_pages();
    CHECK_EQUAL(GPTLstop("outer"), 0);

    double value, wall, user, system;
    long long counter;
    CHECK_EQUAL(GPTLget_eventvalue("touch", name, 0, &value), 0);
    CHECK_EQUAL(GPTLquery("touch", 0, &count, &on, &wall, &user, &system, &counter, 1), 0);
    CHECK(counter == value && GPTLget_eventvalue("touch", "GPTL_IPC", 0, &value) == -1);
    printf("%lld\n", counter);
    return GPTLpr(0) || GPTLpr_summary(MPI_COMM_WORLD);
}
