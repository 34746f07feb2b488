#include "output/stages/io/totals.h"

#include "base/command/memory.h"
#include "output/stages/tables/columns.h"

#include <ctype.h>
#include <stdlib.h>

enum { TOTALS_FOR_THE_JOB = 1 << 19, FEWEST_A_RANK = 4, PRINTED_FAMILIES = 3 };

/* A family matters if it takes this much of a rank's time, or moves this many bytes. */
static const double least_share = 0.01, least_seconds = 0.01, least_bytes = 100e6;

#define SUMMED(member) RS_FIELD(struct rs_file_total, figures.member, SUM)
static const struct rs_field fields[] = {
    RS_TEXT_FIELD(struct rs_file_total, path, KEY),
    RS_TEXT_FIELD(struct rs_file_total, host, KEY),
    RS_TEXT_FIELD(struct rs_file_total, file_system, MOST),
    RS_TEXT_FIELD(struct rs_file_total, example, LEAST),
    RS_FIELD(struct rs_file_total, quality, OR),
    SUMMED(opens),
    SUMMED(meta_calls),
    SUMMED(reads),
    SUMMED(writes),
    SUMMED(bytes_read),
    SUMMED(bytes_written),
    SUMMED(read_time),
    SUMMED(write_time),
    SUMMED(meta_time),
    SUMMED(examined_bytes),
    SUMMED(binary_bytes),
    RS_SPREAD_FIELD(struct rs_file_total, spread),
};

static const struct rs_column columns[] = {
    RS_TEXT_COLUMN(struct rs_file_total, path, "as in files"),
    RS_TEXT_COLUMN(struct rs_file_total, host, "the node, for a file on a node's own storage"),
    RS_TEXT_COLUMN(struct rs_file_total, file_system, "its type; empty if unknown"),
    RS_FIGURE_COLUMNS(struct rs_file_total),
    RS_SPREAD_COLUMNS(struct rs_file_total),
    RS_QUALITY_COLUMN(struct rs_file_total),
};

void rs_file_totals_begin(struct rs_file_totals *totals, struct rs_job *job)
{
    totals->files = RS_JOB_TOTALS(job, struct rs_file_total, fields, RS_FOR_END);
    totals->families = RS_JOB_TOTALS(job, struct rs_file_total, fields, RS_FOR_END);
}

/* On these, one path names another file on each node. */
static bool is_local(rs_text file_system)
{
    static const char *const types[] = {"ext2", "ext3",  "ext4",  "xfs",    "btrfs",  "zfs",
                                        "f2fs", "tmpfs", "ramfs", "rootfs", "overlay"};
    for (size_t index = 0; index < RS_COUNT_OF(types); index++)
        if (strcmp(rs_string(file_system), types[index]) == 0)
            return true;
    return false;
}

static rs_text family_of(rs_text path)
{
    char *pattern = rs_format("%s", rs_string(path)), *end = pattern;
    for (const char *at = rs_string(path); *at; at++)
        if (!isdigit((unsigned char)at[0]) || !isdigit((unsigned char)at[1]))
            *end++ = isdigit((unsigned char)*at) ? '0' : *at;
    *end = '\0';
    rs_text family = rs_intern(pattern);
    free(pattern);
    return family;
}

static double bytes_of(const struct rs_file_figures *figures)
{
    return (double)figures->bytes_read + (double)figures->bytes_written;
}

/* Unseen bytes have no time, and must not be lost for that. */
static int costliest_use_first(const void *left, const void *right)
{
    const struct rs_file_use *a = left, *b = right;
    if ((a->quality ^ b->quality) & RS_QUALITY_UNSEEN)
        return a->quality & RS_QUALITY_UNSEEN ? -1 : 1;
    double x = rs_file_time(&a->figures), y = rs_file_time(&b->figures);
    return x != y ? (x < y) - (x > y) : strcmp(rs_string(a->path), rs_string(b->path));
}

void rs_file_totals_add(struct rs_file_totals *totals, const struct rs_job *job,
                        const struct rs_rank *rank, struct rs_file_use *uses, size_t count)
{
    size_t kept = FEWEST_A_RANK + TOTALS_FOR_THE_JOB / (size_t)job->world_size;
    if (count > kept)
        qsort(uses, count, sizeof *uses, costliest_use_first);
    for (size_t index = 0; index < count; index++) {
        const struct rs_file_use *use = &uses[index];
        struct rs_file_total total = {.path = rs_intern(RS_FILE_OTHER),
                                      .quality = RS_QUALITY_FOLDED,
                                      .figures = use->figures,
                                      .spread =
                                          rs_spread_of(rank->rank, rs_file_time(&use->figures))};
        if (index < kept) {
            total.path = use->path;
            total.host = is_local(use->file_system) ? rank->host : 0;
            total.file_system = use->file_system;
            total.quality = use->quality;
        }
        rs_totals_add(totals->files, rank->rank, &total);
        total.example = total.path;
        total.path = family_of(total.path);
        total.host = 0;
        rs_totals_add(totals->families, rank->rank, &total);
    }
}

static int costliest_first(const void *left, const void *right)
{
    const struct rs_file_total *a = left, *b = right;
    return (a->spread.max < b->spread.max) - (a->spread.max > b->spread.max);
}

void rs_file_totals_end(struct rs_file_totals *totals, struct rs_job *job)
{
    struct rs_table *table = RS_JOB_TABLE(job, "file_totals", "a file, over all ranks", columns);
    RS_EACH (totals->files, struct rs_file_total, total) {
        struct rs_file_total row = *total;
        row.quality = rs_quality_text(total->quality);
        rs_table_append(table, &row);
        struct rs_file_total *family =
            rs_totals_find(totals->families, &(struct rs_file_total){.path = family_of(row.path)});
        if (family)
            family->files++;
    }
    rs_totals_sort(totals->families, costliest_first);
}

const char *rs_family_name(const struct rs_file_total *family)
{
    return rs_string(
        family->files > 1
            ? rs_intern_format("%s and %u like it", rs_string(family->example), family->files - 1)
            : family->example);
}

static void add_line(struct rs_grid *grid, const struct rs_file_total *family,
                     const struct rs_job *job)
{
    const struct rs_file_figures *figures = &family->figures;
    double requests = (double)figures->reads + (double)figures->writes;
    struct rs_figure bytes[RS_IO_WAYS] = {{"-"}, {"-"}};
    if (figures->bytes_read)
        bytes[RS_READ] = rs_show_bytes((double)figures->bytes_read);
    if (figures->bytes_written)
        bytes[RS_WRITE] = rs_show_bytes((double)figures->bytes_written);
    rs_grid_row(grid, (const char *[]){
                          rs_family_name(family),
                          rs_show_percent(family->spread.sum / job->summed_wall_time).text,
                          rs_show_seconds(family->spread.max).text,
                          rs_show_rank(family->spread.ranks).text, bytes[RS_READ].text,
                          bytes[RS_WRITE].text,
                          requests > 0 ? rs_show_bytes(bytes_of(figures) / requests).text : "-",
                          rs_string(family->file_system)});
}

static bool matters(const struct rs_file_total *family, const struct rs_job *job)
{
    double time = family->spread.max;
    return (time >= least_share * job->wall_time && time >= least_seconds) ||
           bytes_of(&family->figures) >= least_bytes;
}

void rs_file_totals_print(const struct rs_file_totals *totals, const struct rs_job *job, FILE *out)
{
    size_t costly = 0;
    RS_EACH (totals->families, struct rs_file_total, family)
        costly += matters(family, job) && !(family->quality & RS_QUALITY_UNSEEN);
    struct rs_title title =
        rs_title("Files", costly < PRINTED_FAMILIES ? costly : PRINTED_FAMILIES, costly);
    struct rs_grid *grid =
        rs_grid_begin("prrrrrrl", (const char *[]){title.text, "% wall", "max", "ranks", "read",
                                                   "written", "a call", ""});
    const struct rs_file_figures *unseen = NULL;
    unsigned printed = 0;
    RS_EACH (totals->families, struct rs_file_total, family) {
        if (!matters(family, job))
            continue;
        if (family->quality & RS_QUALITY_UNSEEN)
            unseen = &family->figures;
        else if (printed++ < PRINTED_FAMILIES)
            add_line(grid, family, job);
    }
    rs_grid_print(grid, out);
    if (unseen && !printed)
        fputc('\n', out);
    if (unseen)
        rs_print_wrapped(out, printed ? "  " : "Files  ",
                         "The kernel counted %s read and %s written that Rankscope did not see, "
                         "as by child processes or raw system calls.",
                         rs_show_bytes((double)unseen->bytes_read).text,
                         rs_show_bytes((double)unseen->bytes_written).text);
}
