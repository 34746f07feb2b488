/* The tables warnings, notes and qualities, and the foot of the summary: what is not exact. */
#include "base/command/memory.h"
#include "output/stages/stage.h"
#include "output/stages/tables/columns.h"
#include "output/symbols/symbols.h"

#include <stdlib.h>

enum { NAMED_MODULES = 3 };

struct warning {
    rs_text topic, text;
    int32_t first_rank, ranks;
    bool printed;
    struct rs_spread spread; /* counts the ranks */
};

static const struct rs_field warning_fields[] = {
    RS_TEXT_FIELD(struct warning, topic, KEY),
    RS_TEXT_FIELD(struct warning, text, FIRST),
    RS_FIELD(struct warning, printed, OR),
    RS_SPREAD_FIELD(struct warning, spread),
};

static const struct rs_column columns[] = {
    RS_TEXT_COLUMN(struct warning, topic, "what it is about; a job has one warning a topic"),
    RS_TEXT_COLUMN(struct warning, text, "the first rank's message"),
    RS_COLUMN(struct warning, first_rank, "", "the first rank that gave it"),
    RS_COLUMN(struct warning, ranks, "", "how many ranks gave it"),
};

struct note {
    rs_text topic, text;
};

static const struct rs_column note_columns[] = {
    RS_TEXT_COLUMN(struct note, topic, "what it is about"),
    RS_TEXT_COLUMN(struct note, text, "what a reader of the figures must know"),
};

struct meaning {
    rs_text word, text;
};

static const struct rs_column meaning_columns[] = {
    RS_TEXT_COLUMN(struct meaning, word, "as in a column named quality"),
    RS_TEXT_COLUMN(struct meaning, text, "what it says of a row"),
};

static const struct {
    enum rs_quality flag;
    const char *mark; /* before the text in the summary; NULL to leave it out there */
    const char *text;
} legend[] = {
    {RS_QUALITY_TIME_SAMPLED, "~ ",
     "Polling loops are timed by sample; counts are exact. RANKSCOPE_POLLS=all times every call."},
    {RS_QUALITY_BYTES_ESTIMATED, "~ ",
     "Where MPI did not tell how many bytes arrived, the size of the buffer stands in."},
    {RS_QUALITY_THROTTLED, "> ",
     "Timing of tiny, frequent functions was stopped. RANKSCOPE_THROTTLE=off times them to the "
     "end."},
    {RS_QUALITY_DROPPED, "> ",
     "A rank's record lacks some counts. It overflowed (raise RANKSCOPE_MEMORY), or it was "
     "deleted from the spool and its copy is up to a second behind."},
    {RS_QUALITY_UNSEEN, "> ",
     "A rank may have made MPI calls that Rankscope did not see. Their time counts as time "
     "outside MPI."},
    {RS_QUALITY_FOLDED, "",
     "Rows named (other) sum what was nested too deeply, or did not fit in the limits that "
     "RANKSCOPE_MEMORY sets."},
    {RS_QUALITY_OVERLAPPED, "",
     "Regions that were open across an await or a yield include what other tasks did meanwhile, "
     "and may overlap."},
    {RS_QUALITY_LAUNCH, "> ",
     "For kernels that run on a GPU, the time is that of launching them. The GPU's own time "
     "shows where the program next waits for it."},
    {RS_QUALITY_BY_NODE, "", "Ranks with very many peers have their lighter pairs summed by node."},
    {RS_QUALITY_ESTIMATED, NULL,
     "Computing, being blocked and waiting for a CPU are told apart by the kernel's totals, and by "
     "sample."},
    {RS_QUALITY_OPEN, NULL, "The region had not ended when the record did."},
    {RS_QUALITY_SAMPLED, NULL, "An estimate of CPU time, from samples of the stack."},
    {RS_QUALITY_FEW_SAMPLES, NULL,
     "It rests on under 20 samples, so chance can change it by half."},
    {RS_QUALITY_CUT, NULL,
     "Stacks lack their outer frames. Self times hold, but callers' times are too low."},
    {RS_QUALITY_GUESSED, NULL, "Some callers were inferred, where unwind tables did not reach."},
    {RS_QUALITY_THINNED, NULL,
     "The stack stands for several light ones of its rank. Sums over many ranks hold."},
};

static const char unreturned[] = "Calls that had not returned count as time in MPI, but are not "
                                 "among the functions and call sites.";

struct doubts {
    unsigned quality;
    bool unreturned_calls;
};

static const struct rs_field doubt_fields[] = {RS_FIELD(struct doubts, quality, OR),
                                               RS_FIELD(struct doubts, unreturned_calls, OR)};
static const struct rs_field hint_fields[] = {RS_TEXT_FIELD(struct rs_symbols_hint, problem, KEY),
                                              RS_TEXT_FIELD(struct rs_symbols_hint, module, KEY)};

struct state {
    struct rs_totals *warnings, *doubts, *hints;
    struct rs_table *notes;
};

static struct state *state_of(const struct rs_job *job)
{
    return rs_job_state(job, &rs_notes_stage);
}

static void add_warning(struct rs_job *job, int32_t rank, const char *topic, const char *text,
                        bool printed)
{
    rs_totals_add(state_of(job)->warnings, rank,
                  &(struct warning){rs_intern(topic), rs_intern(text), rank, 0, printed,
                                    rs_spread_of(rank, 0)});
}

void rs_job_warn(struct rs_job *job, int32_t rank, const char *topic, const char *text)
{
    add_warning(job, rank, topic, text, false);
}

static struct rs_table *notes_table(struct rs_job *job)
{
    struct state *state = state_of(job);
    if (!state->notes)
        state->notes = RS_JOB_TABLE(job, "notes", "judgements of the run as a whole", note_columns);
    return state->notes;
}

void rs_job_note(struct rs_job *job, const char *topic, const char *text)
{
    rs_table_append(notes_table(job), &(struct note){rs_intern(topic), rs_intern(text)});
}

void rs_job_note_quality(struct rs_job *job, unsigned quality)
{
    rs_totals_add(state_of(job)->doubts, 0, &(struct doubts){.quality = quality});
}

static void begin(void *memory, struct rs_job *job)
{
    struct state *state = memory;
    state->warnings = RS_JOB_TOTALS(job, struct warning, warning_fields, RS_FOR_END);
    state->doubts = RS_JOB_TOTALS(job, struct doubts, doubt_fields, RS_FOR_END);
    state->hints = RS_JOB_TOTALS(job, struct rs_symbols_hint, hint_fields, RS_FOR_END);
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct doubts doubts = {rank->quality, rank->position.site != 0};
    for (size_t i = 0; i < rank->region_count; i++)
        doubts.quality |= rank->regions[i].entered ? rank->regions[i].quality : 0;
    rs_totals_add(((struct state *)memory)->doubts, rank->rank, &doubts);
    RS_VIEW_EACH (rank->view, RS_BLOCK_WARNING, struct rs_block, block) {
        const struct rs_warning_block *given = (const void *)block;
        add_warning(job, rank->rank, given->text, rs_block_second_text(block, given->text),
                    given->printed);
    }
}

static void add_hints(void *memory, struct rs_job *job)
{
    (void)job;
    struct rs_symbols_hint hint;
    for (uint32_t i = 0; rs_symbols_hint(i, &hint); i++)
        if (hint.problem)
            rs_totals_add(((struct state *)memory)->hints, 0, &hint);
}

static int by_problem_and_module(const void *left, const void *right)
{
    const struct rs_symbols_hint *a = left, *b = right;
    int order = strcmp(rs_string(a->problem), rs_string(b->problem));
    return order ? order : strcmp(rs_string(a->module), rs_string(b->module));
}

static void print_hints(struct rs_totals *totals, FILE *out)
{
    rs_totals_sort(totals, by_problem_and_module);
    const struct rs_symbols_hint *hints = totals->items;
    for (uint32_t first = 0, end = 0; first < totals->count; first = end) {
        rs_text modules = 0;
        for (; end < totals->count && hints[end].problem == hints[first].problem; end++)
            if (end - first <= NAMED_MODULES)
                modules = rs_intern_format(
                    "%s%s%s", rs_string(modules), modules ? ", " : "",
                    end - first < NAMED_MODULES ? rs_string(hints[end].module) : "...");
        rs_print_wrapped(out, "  ", "No source lines for %s: %s", rs_string(modules),
                         rs_string(hints[first].problem));
    }
}

static void end(void *memory, struct rs_job *job)
{
    const struct state *state = memory;
    notes_table(job);
    if (((struct doubts *)state->doubts->items)->unreturned_calls)
        rs_job_note(job, "unreturned_calls", unreturned);
    struct rs_table *table =
        RS_JOB_TABLE(job, "qualities", "what each word of a quality means", meaning_columns);
    for (size_t i = 0; i < RS_COUNT_OF(legend); i++)
        rs_table_append(
            table, &(struct meaning){rs_quality_text(legend[i].flag), rs_intern(legend[i].text)});

    table = RS_JOB_TABLE(job, "warnings", "what Rankscope warned of", columns);
    rs_totals_close_spreads(state->warnings);
    RS_EACH (state->warnings, struct warning, warning) {
        warning->ranks = warning->spread.ranks;
        rs_table_append(table, warning);
        if (warning->printed && job->options->at_finalize)
            continue;
        if (warning->first_rank <= 0)
            rs_complain("%s", rs_string(warning->text));
        else if (warning->ranks == 1)
            rs_complain("%s (rank %d)", rs_string(warning->text), warning->first_rank);
        else
            rs_complain("%s (rank %d and %d more)", rs_string(warning->text), warning->first_rank,
                        warning->ranks - 1);
    }
}

static void summary(void *memory, const struct rs_job *job, FILE *out)
{
    (void)job;
    const struct state *state = memory;
    const struct doubts *doubts = state->doubts->items;
    char *notes = NULL;
    size_t length = 0;
    FILE *buffer = rs_checked(open_memstream(&notes, &length));
    for (size_t i = 0; i < RS_COUNT_OF(legend); i++)
        if (doubts->quality & legend[i].flag && legend[i].mark)
            rs_print_wrapped(buffer, "  ", "%s%s", legend[i].mark, legend[i].text);
    if (doubts->unreturned_calls)
        rs_print_wrapped(buffer, "  ", "%s", unreturned);
    print_hints(state->hints, buffer);
    fclose(buffer);
    if (length)
        fprintf(out, "\nNotes\n%s", notes);
    free(notes);
}

const struct rs_stage rs_notes_stage = {sizeof(struct state),  .begin = begin, .rank = add_rank,
                                        .answered = add_hints, .end = end,     .summary = summary,
                                        .summary_place = 100};
