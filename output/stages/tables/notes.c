/* The tables warnings, notes and qualities, and the foot of the summary: what is not exact. */
#include "base/command/memory.h"
#include "output/stages/stages.h"
#include "output/stages/tables/columns.h"
#include "output/symbols/symbols.h"

#include <stdlib.h>

struct warning {
    rs_text topic, text;
    int32_t first_rank, last_rank, ranks;
    bool printed;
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
    {RS_QUALITY_BY_NODE, "", "Ranks with very many peers have their lighter pairs summed by node."},
    {RS_QUALITY_OPEN, NULL, "The region had not ended when the record did."},
};

static const char unreturned[] = "Calls that had not returned count as time in MPI, but are not "
                                 "among the functions and call sites.";

struct state {
    struct rs_index warnings; /* by topic */
    struct rs_table *notes;
    unsigned quality;
    bool unreturned_calls;
};

static struct warning *add_warning(const struct rs_job *job, int32_t rank, const char *topic,
                                   const char *text)
{
    struct state *state = rs_job_state(job, &rs_notes_stage);
    rs_text key = rs_intern(topic);
    state->warnings.value_size = sizeof(struct warning);
    struct warning *warning = rs_index_at(&state->warnings, &key, sizeof key);
    if (!warning->ranks)
        *warning = (struct warning){.topic = key, .text = rs_intern(text), .first_rank = rank};
    warning->ranks += !warning->ranks || warning->last_rank != rank;
    warning->last_rank = rank;
    return warning;
}

void rs_job_warn(struct rs_job *job, int32_t rank, const char *topic, const char *text)
{
    add_warning(job, rank, topic, text);
}

void rs_job_note(struct rs_job *job, const char *topic, const char *text)
{
    const struct state *state = rs_job_state(job, &rs_notes_stage);
    rs_table_append(state->notes, &(struct note){rs_intern(topic), rs_intern(text)});
}

void rs_job_note_quality(struct rs_job *job, unsigned quality)
{
    ((struct state *)rs_job_state(job, &rs_notes_stage))->quality |= quality;
}

static void begin(void *memory, struct rs_job *job, const struct rs_rank *first)
{
    (void)first;
    struct state *state = memory;
    state->notes = RS_JOB_TABLE(job, "notes", "judgements of the run as a whole", note_columns);
    struct rs_table *table =
        RS_JOB_TABLE(job, "qualities", "what each word of a quality means", meaning_columns);
    for (size_t i = 0; i < RS_COUNT_OF(legend); i++)
        rs_table_append(
            table, &(struct meaning){rs_quality_text(legend[i].flag), rs_intern(legend[i].text)});
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    state->quality |= rank->quality;
    state->unreturned_calls |= rank->position.call != 0;
    for (size_t i = 0; i < rank->region_count; i++)
        state->quality |= rank->regions[i].entered ? rank->regions[i].quality : 0;
    RS_VIEW_EACH (rank->view, RS_BLOCK_WARNING, struct rs_block, block) {
        const struct rs_warning_block *given = (const void *)block;
        const char *text = rs_block_second_text(block, given->text);
        add_warning(job, rank->rank, given->text, text)->printed |= given->printed != 0;
    }
}

static void end(void *memory, struct rs_job *job)
{
    const struct state *state = memory;
    if (state->unreturned_calls)
        rs_job_note(job, "unreturned_calls", unreturned);
    struct rs_table *table = RS_JOB_TABLE(job, "warnings", "what Rankscope warned of", columns);
    for (uint32_t i = 0; i < state->warnings.count; i++) {
        const struct warning *warning = (struct warning *)state->warnings.values + i;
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
    char *notes = NULL;
    size_t length = 0;
    FILE *buffer = rs_checked(open_memstream(&notes, &length));
    for (size_t i = 0; i < RS_COUNT_OF(legend); i++)
        if (state->quality & legend[i].flag && legend[i].mark)
            rs_print_wrapped(buffer, "  ", "%s%s", legend[i].mark, legend[i].text);
    if (state->unreturned_calls)
        rs_print_wrapped(buffer, "  ", "%s", unreturned);
    rs_symbols_print_hints(buffer);
    fclose(buffer);
    if (length)
        fprintf(out, "\nNotes\n%s", notes);
    free(notes);
}

static void release(void *memory)
{
    rs_index_free(&((struct state *)memory)->warnings);
}

const struct rs_stage rs_notes_stage = {
    sizeof(struct state), begin, add_rank, end, summary, release};
