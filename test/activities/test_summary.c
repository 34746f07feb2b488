/* The summary stays short, whatever its stages print. */
#include "output/summary/fit.h"
#include "test/check.h"

enum { MOST_PARTS = 20 };

static struct part {
    size_t fixed, ranked;
    bool is_essential;
} parts[MOST_PARTS];

static bool print(void *context, size_t number, size_t rows, FILE *out)
{
    (void)context;
    const struct part *part = &parts[number];
    fprintf(out, "\nP%zu.  title\n", number);
    for (size_t line = 0; line < part->fixed + (part->ranked < rows ? part->ranked : rows); line++)
        fputs("  row\n", out);
    return part->is_essential;
}

static size_t count_of(const char *text, const char *what)
{
    size_t count = 0;
    for (; (text = strstr(text, what)); text++)
        count++;
    return count;
}

static void test_lists_shrink_before_a_section_goes(void)
{
    for (size_t i = 0; i < 7; i++)
        parts[i] = (struct part){.ranked = 10};
    char *summary = rs_summary_fit(&(struct rs_summary_parts){4, print, NULL});
    CHECK_EQUAL(count_of(summary, "row"), 4 * 10);
    free(summary);
    summary = rs_summary_fit(&(struct rs_summary_parts){7, print, NULL});
    CHECK_EQUAL(count_of(summary, "row"), 7 * 5);
    free(summary);
    parts[2].fixed = 30;
    summary = rs_summary_fit(&(struct rs_summary_parts){7, print, NULL});
    CHECK_EQUAL(count_of(summary, "title"), 6);
    CHECK(strstr(summary, "\n\nNo room here for: P2.\n"));
    free(summary);
}

static void test_any_parts_fit_and_none_goes_unnamed(void)
{
    unsigned seed = 1;
    for (int round = 0; round < 2000; round++) {
        size_t count = 1 + (size_t)rand_r(&seed) % (MOST_PARTS - 4);
        for (size_t i = 0; i < count; i++)
            parts[i] = (struct part){(size_t)rand_r(&seed) % (1U << rand_r(&seed) % 7),
                                     (size_t)rand_r(&seed) % 12, i < 6 && rand_r(&seed) % 2};
        char *summary = rs_summary_fit(&(struct rs_summary_parts){count, print, NULL});
        CHECK(count_of(summary, "\n") <= RS_SUMMARY_LINES);
        for (size_t i = 0; i < count; i++) {
            char title[40];
            snprintf(title, sizeof title, parts[i].is_essential ? "\nP%zu.  title\n" : "P%zu.", i);
            CHECK_EQUAL(count_of(summary, title), 1);
        }
        free(summary);
    }
}

int main(void)
{
    test_lists_shrink_before_a_section_goes();
    test_any_parts_fit_and_none_goes_unnamed();
}
