#include "output/symbols/demangle.h"
#include "test/check.h"

int main(void)
{
    static const char *const cases[][2] = {
        {"main", "main"},
        {"solve.isra.0", "solve"},
        {"step._omp_fn.1", "step"},
        {"__halo_MOD_exchange", "exchange"},
        {"_ZN9LAMMPS_NS9CommBrick12forward_commEi", "LAMMPS_NS::CommBrick::forward_comm"},
        {"_ZNK4Grid4normEv.cold", "Grid::norm"},
        {"_Z3sumIdEPKT_RKSt6vectorIS0_SaIS0_EE", "sum<double>"},
        {"_ZN12_GLOBAL__N_15applyEPFviE", "(anonymous namespace)::apply"},
        {"_ZN4GridclEii", "Grid::operator()"},
        {"_ZN4GridcvbEv", "Grid::operator bool"},
        {"_ZltRK4GridS1_", "operator<"},
        {"_Z4nameB5cxx11v", "name"},
        {"_ZZ4mainENKUlvE_clEv", "main::{lambda()#1}::operator()"},
        {"_ZZNK4Grid3runEvENKUliE_clEi", "Grid::run() const::{lambda(int)#1}::operator()"},
        {"_Znot_mangled", "_Znot_mangled"},
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++)
        CHECK_TEXT(rs_string(rs_bare_name(cases[i][0])), cases[i][1]);
    return 0;
}
