#include "output/summary/fit.h"

#include "base/command/memory.h"
#include "base/command/print.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 12, FEWEST_ROWS = 3, MOST_SECTIONS = 48, LONGEST_TITLE = 24 };
enum { NOTICE_LINES = 2 };

struct draft {
    char *text;
    size_t count;
    struct section {
        size_t start, lines;
        bool is_essential, is_cut;
    } sections[MOST_SECTIONS];
};

static void write_draft(struct draft *draft, const struct rs_summary_parts *parts, size_t rows)
{
    free(draft->text);
    *draft = (struct draft){0};
    size_t length = 0, at = 0;
    FILE *out = rs_checked(open_memstream(&draft->text, &length));
    for (size_t part = 0; part < parts->count; part++) {
        bool is_essential = parts->print(parts->context, part, rows, out);
        fflush(out);
        for (const char *end; (end = memchr(draft->text + at, '\n', length - at));
             at = (size_t)(end + 1 - draft->text)) {
            if (!draft->count || (end == draft->text + at && draft->count < MOST_SECTIONS))
                draft->sections[draft->count++] = (struct section){at, 0, is_essential, false};
            draft->sections[draft->count - 1].lines++;
        }
    }
    fclose(out);
    rs_checked(draft->text);
}

static size_t lines_of(const struct draft *draft, const bool left_out[])
{
    size_t lines = 0, notice = 0;
    for (size_t i = 0; i < draft->count; i++)
        if (left_out[i])
            notice = NOTICE_LINES;
        else
            lines += draft->sections[i].lines;
    return lines + notice;
}

/* Of equals, the last. NULL if there is none. */
static struct section *longest(struct draft *draft, const bool left_out[], bool is_essential)
{
    struct section *found = NULL;
    for (struct section *each = draft->sections; each < draft->sections + draft->count; each++)
        if (!left_out[each - draft->sections] && each->is_essential == is_essential &&
            (!found || each->lines >= found->lines))
            found = each;
    return found;
}

/* Up to a column of figures, or a remark. */
static int title_length(const char *line)
{
    int length = 0;
    while (length < LONGEST_TITLE && line[length] != '\n' &&
           !(line[length] == ' ' && strchr(" (", line[length + 1])))
        length++;
    return length;
}

static char *assemble(const struct draft *draft, const bool left_out[])
{
    char *summary = NULL, *titles = rs_format("%s", "");
    size_t length = 0;
    FILE *out = rs_checked(open_memstream(&summary, &length));
    for (size_t i = 0; i < draft->count; i++) {
        const struct section *section = &draft->sections[i];
        const char *start = draft->text + section->start, *end = start;
        if (left_out[i]) {
            const char *title = start + (section->lines > 1);
            char *more =
                rs_format("%s%s%.*s", titles, *titles ? ", " : "", title_length(title), title);
            free(titles);
            titles = more;
            continue;
        }
        for (size_t line = section->is_cut; line < section->lines; line++)
            end = strchr(end, '\n') + 1;
        fprintf(out, "%.*s%s", (int)(end - start), start, section->is_cut ? "  ...\n" : "");
    }
    if (*titles) {
        fputc('\n', out);
        rs_print_line(out, "No room here for: %s", titles);
    }
    free(titles);
    fclose(out);
    return rs_checked(summary);
}

char *rs_summary_fit(const struct rs_summary_parts *parts)
{
    struct draft draft = {0};
    bool left_out[MOST_SECTIONS] = {0};
    struct section *section;
    write_draft(&draft, parts, FEWEST_ROWS);
    while (lines_of(&draft, left_out) > RS_SUMMARY_LINES &&
           (section = longest(&draft, left_out, false)))
        left_out[section - draft.sections] = true;

    size_t rows = MOST_ROWS;
    do
        write_draft(&draft, parts, rows);
    while (lines_of(&draft, left_out) > RS_SUMMARY_LINES && rows-- > FEWEST_ROWS);

    while (lines_of(&draft, left_out) > RS_SUMMARY_LINES &&
           (section = longest(&draft, left_out, true))) {
        section->lines--;
        section->is_cut = true;
    }
    char *summary = assemble(&draft, left_out);
    free(draft.text);
    return summary;
}
