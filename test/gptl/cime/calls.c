/* What is the CIME dialect's own, from C and without MPI. */
#include "test/check.h"

#include <gptl.h>
#include <omp.h>

static void use_handles(void)
{
    void *handle = NULL;
    for (int i = 0; i < 2; i++) {
        CHECK(GPTLstart_handle("h", &handle) == 0 && handle && GPTLstop_handle("h", &handle) == 0);
        CHECK(GPTLstartf_handle("hx", 1, &handle) == 0 && GPTLstopf_handle("hy", 1, &handle) == 0);
    }
    CHECK(GPTLprefix_setf("p:x", 2) == 0 && GPTLstart_handle("h", &handle) == 0);
    CHECK(GPTLstop_handle("h", &handle) == 0 && GPTLprefix_unset() == 0);
}

static void use_prefixes(void)
{
    CHECK_EQUAL(GPTLprefix_set("a:"), 0);
#pragma omp parallel num_threads(2)
    {
        CHECK_EQUAL(GPTLprefix_set(omp_get_thread_num() ? "one:" : "zero:"), 0);
        CHECK(GPTLstart("t") == 0 && GPTLstop("t") == 0 && GPTLprefix_unset() == 0);
    }
    CHECK(GPTLstart("t") == 0 && GPTLstop("t") == 0 && GPTLprefix_unset() == 0);
}

static void use_odd_names(void)
{
    char name[201] = "";
    memset(name, 'n', sizeof name - 1);
    double seconds;
    CHECK(GPTLstart(name) == 0 && GPTLstopf(name, 150) == 0);
    CHECK(GPTLget_wallclock(name, 0, &seconds) == 0);
    CHECK(GPTLstartf("say \"x\"...", 7) == 0 && GPTLstop("say \"x\"") == 0);
}

int main(void)
{
    CHECK(GPTLstart("early") == 0 && GPTLstop("early") == 0 && GPTLprefix_set("early") == 0);
    CHECK(GPTLsetoption(GPTLdopr_quotes, 1) == 0 && GPTLsetoption(GPTLprofile_ovhd, 1) == 0);
    CHECK(GPTLsetoption(GPTLtablesize, 1) == 0 && GPTLsetoption(GPTLmaxthreads, 2) == 0);
    CHECK(GPTLsetutr(GPTLpapitime) == 0 && GPTLinitialize() == 0);
    use_handles();
    use_prefixes();
    use_odd_names();
    CHECK(GPTLstartstop_vals("given", 6, 3) == 0 && GPTLstartstop_valsf("given!", 5, 1, 0) == 0);
    CHECK(GPTLbarrier(0, "meet") == 0 && GPTLstart("open") == 0);

    long long untouched = 7;
    int size, resident, shared, text, data;
    CHECK(GPTLquerycounters("h", 0, &untouched) == 0 && untouched == 7);
    CHECK(GPTLget_memusage(&size, &resident, &shared, &text, &data) == 0);
    CHECK(size >= resident && resident >= shared && shared > 0 && text > 0 && data > 0);
    CHECK_EQUAL(GPTLprint_memusage("label"), 0);

    CHECK(GPTLprint_mode_query() == GPTLprint_write && GPTLpr_query_write());
    CHECK(GPTLpr(0) == 0 && GPTLpr(0) == 0 && GPTLpr(-1) == -1 && GPTLpr_summary(0) == 0);
    CHECK(GPTLpr_set_append() == 0 && GPTLpr_query_append() && GPTLpr_summary(0) == 0);
    CHECK(GPTLpr_set_write() == 0 && GPTLpr_query_write() && GPTLprint_mode_set(3) == -1);
    return GPTLfinalize();
}
