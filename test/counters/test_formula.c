/* The weights of PAPI's presets, in the forms that its table has. */
#include "papi/formula.h"
#include "test/check.h"

static void check(const char *kind, const char *postfix, unsigned count, const int32_t *wanted)
{
    int32_t weights[RS_FORMULA_TERMS];
    CHECK_EQUAL(rs_formula_weights(kind, postfix, count, weights), wanted != NULL);
    for (unsigned i = 0; wanted && i < count; i++)
        CHECK_EQUAL(weights[i], wanted[i]);
}

int main(void)
{
    const char *const postfix = "DERIVED_POSTFIX";
    check("NOT_DERIVED", "", 1, (int32_t[]){1});
    check("DERIVED_ADD", "", 3, (int32_t[]){1, 1, 1});
    check("DERIVED_SUB", "", 3, (int32_t[]){1, -1, -1});
    check(postfix, "N0|N1|2|*|+|N2|4|*|+|N3|8|*|+|", 4, (int32_t[]){1, 2, 4, 8});
    check(postfix, "N0|512|128|/|*|N1|+|", 2, (int32_t[]){4, 1});
    check(postfix, "|N0|N1|+|N2|-|3|N3|N0|+|*|-", 4, (int32_t[]){-2, 1, -1, -3});
    check("DERIVED_PS", "", 2, NULL);
    check("DERIVED_ADD", "", RS_FORMULA_TERMS + 1, NULL);
    const char *const others[] = {"N0|N1|*|", "N0|N1|/|", "N0|2|/|", "N0|0|/|",
                                  "N0|1|+|",  "N0|#|*|",  "N2|",     "N0|+|",
                                  "N0|N1|",   "N",        "",        "N0|1.5|*|"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        check(postfix, others[i], 2, NULL);
    return 0;
}
