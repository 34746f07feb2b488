#include "adapters/gasp/call.h"

#include "core/warn.h"

#include <string.h>

enum { FIRST_VERSION_WITH_NAMES = 0x020311 }; /* of Berkeley's, which alone has static events */

struct operands {
    int destination, source; /* UPC threads, or RS_PEER_NONE */
    size_t source_phase;
    size_t n, blocks, element_size;
};

static int thread_of(gasp_context_t context, const void *pointer, size_t *phase)
{
    int thread = RS_PEER_NONE;
    if (pointer)
        context->runtime->locate(pointer, &thread, phase);
    return thread >= 0 && thread < context->threads ? thread : RS_PEER_NONE;
}

static size_t size_of_type(unsigned type)
{
    static const size_t sizes[] = {
        sizeof(char), sizeof(char), sizeof(short), sizeof(short),  sizeof(int),         sizeof(int),
        sizeof(long), sizeof(long), sizeof(float), sizeof(double), sizeof(long double),
    };
    return type < RS_COUNT_OF(sizes) ? sizes[type] : 0;
}

static struct operands read_operands(gasp_context_t context, const char *kinds, va_list arguments)
{
    struct operands operands = {RS_PEER_NONE, RS_PEER_NONE, .blocks = 1};
    size_t unused;
    for (; *kinds; kinds++) {
        if (*kinds == 'D')
            operands.destination = thread_of(context, va_arg(arguments, void *), &unused);
        else if (*kinds == 'S')
            operands.source = thread_of(context, va_arg(arguments, void *), &operands.source_phase);
        else if (*kinds == 'n')
            operands.n = va_arg(arguments, size_t);
        else if (*kinds == 'b')
            operands.blocks = va_arg(arguments, size_t);
        else if (*kinds == 't')
            operands.element_size = size_of_type(va_arg(arguments, unsigned));
        else if (*kinds == 'i')
            unused = va_arg(arguments, int);
        else
            (void)va_arg(arguments, void *);
    }
    return operands;
}

/* Of the first `count` elements, dealt out in blocks from thread 0 on, those that `thread` gets. */
static uint64_t share(uint64_t count, uint64_t block, int thread, int threads)
{
    uint64_t round = block * (uint64_t)threads;
    uint64_t rest = rs_elapsed(block * (uint64_t)thread, count % round);
    return count / round * block + (rest < block ? rest : block);
}

/* The bytes of a reduction's source that lie on this thread. A block size of 0 is indefinite. */
static uint64_t own_bytes(gasp_context_t context, const struct operands *operands)
{
    uint64_t block = operands->blocks, elements = 0;
    if (!block || block > UINT32_MAX) {
        elements = operands->source == context->thread ? operands->n : 0;
    } else if (operands->source >= 0) {
        uint64_t first = (uint64_t)operands->source * block + operands->source_phase;
        elements = share(first + operands->n, block, context->thread, context->threads) -
                   share(first, block, context->thread, context->threads);
    }
    return elements * operands->element_size;
}

static void credit_collective(gasp_context_t context, struct rs_thread *thread,
                              struct rs_site *site, enum rs_gasp_rule rule,
                              const struct operands *operands)
{
    uint64_t n = operands->n, all = n * (uint64_t)context->threads, sent = n, received = n;
    bool has_source = operands->source == context->thread;
    bool has_destination = operands->destination == context->thread;
    if (rule == RS_GASP_BROADCAST) {
        *(has_source ? &received : &sent) = 0;
    } else if (rule == RS_GASP_SCATTER) {
        sent = has_source ? all : 0;
    } else if (rule == RS_GASP_GATHER) {
        received = has_destination ? all : 0;
    } else if (rule == RS_GASP_GATHER_ALL) {
        received = all;
    } else if (rule == RS_GASP_EXCHANGE) {
        sent = received = all;
    } else if (rule == RS_GASP_REDUCE) {
        sent = own_bytes(context, operands);
        received = has_destination ? operands->element_size : 0;
    } else if (rule == RS_GASP_PREFIX_REDUCE) {
        sent = received = own_bytes(context, operands);
    }
    if (sent)
        rs_site_credit(thread, site, RS_SENT, sent);
    if (received)
        rs_site_credit(thread, site, RS_RECEIVED, received);
}

/* A copy is a get from its source and a put to its destination, less what stays on this thread. */
static void credit_transfer(gasp_context_t context, struct rs_thread *thread, struct rs_site *site,
                            enum rs_gasp_rule rule, const struct operands *operands)
{
    bool gets =
        rule == RS_GASP_GET || (rule == RS_GASP_COPY && operands->source != context->thread);
    bool puts = !gets || (rule == RS_GASP_COPY && operands->destination != context->thread);
    if (gets)
        rs_site_credit(thread, site, RS_RECEIVED, operands->n);
    if (gets && operands->source >= 0)
        rs_pair_count(rs_pair_of(thread, operands->source, RS_PAIR_RMA), operands->n);
    if (puts)
        rs_site_credit(thread, site, RS_SENT, operands->n);
    if (puts && operands->destination >= 0)
        rs_pair_count(rs_pair_of(thread, operands->destination, RS_PAIR_RMA), operands->n);
}

static void credit(gasp_context_t context, struct rs_thread *thread, struct rs_site *site,
                   enum rs_gasp_rule rule, const struct operands *operands)
{
    if (rule == RS_GASP_GET || rule == RS_GASP_PUT || rule == RS_GASP_COPY)
        credit_transfer(context, thread, site, rule, operands);
    else if (rule == RS_GASP_ALLOCATE)
        site->row->bytes_recv += operands->blocks * operands->n;
    else if (rule == RS_GASP_ALLOCATE_TOGETHER || rule == RS_GASP_STATIC)
        site->row->bytes_recv +=
            share(operands->blocks, 1, context->thread, context->threads) * operands->n;
    else if (rule >= RS_GASP_BROADCAST)
        credit_collective(context, thread, site, rule, operands);
}

/* The variable's name, after the arguments that every version has; NULL if it is not given. */
static const char *static_name(gasp_context_t context, va_list arguments)
{
    if (context->runtime->version < FIRST_VERSION_WITH_NAMES)
        return NULL;
    read_operands(context, "bnppn", arguments);
    return va_arg(arguments, const char *);
}

void rs_gasp_call_start(gasp_context_t context, struct rs_thread *thread, unsigned tag,
                        struct rs_gasp_event *event, bool atomic, struct rs_gasp_place place,
                        va_list arguments)
{
    bool untimed = atomic || event->rule == RS_GASP_TALLY;
    if (context->site && context->call_tag == tag) {
        rs_warn("gasp_no_end", "GASP: %s started again before it ended", event->function.name);
        rs_gasp_call_end(context, thread, tag);
    } else if (context->site && !untimed) {
        return; /* the runtime's own, within the program's call */
    }

    va_list copy;
    va_copy(copy, arguments);
    struct operands operands = read_operands(context, event->arguments, copy);
    va_end(copy);
    if (event->rule == RS_GASP_STATIC) {
        place = (struct rs_gasp_place){static_name(context, arguments), 0};
        if (place.file && strstr(place.file, "rankscope_mailboxes"))
            return;
    }

    uint64_t key = (uintptr_t)place.file * RS_GOLDEN + place.line;
    struct rs_site *site = rs_site_find(thread, &event->function, key);
    if (!site)
        site = rs_site_add_source(thread, &event->function, key, place.file, place.line);
    credit(context, thread, site, event->rule, &operands);
    if (untimed) {
        rs_row_count(site->row, 0);
        return;
    }
    context->site = site;
    context->call_tag = tag;
    int peer = operands.destination >= 0 ? operands.destination : operands.source;
    rs_span_begin(thread, &context->span,
                  (struct rs_in_flight){site->id, peer, RS_ACTIVITY_UPC, true}, rs_ticks());
}

void rs_gasp_call_end(gasp_context_t context, struct rs_thread *thread, unsigned tag)
{
    if (!context->site || context->call_tag != tag)
        return;
    uint64_t end = rs_ticks();
    rs_call_leave(thread, context->site, end - rs_span_withdraw(thread, &context->span, end), end);
    context->site = NULL;
}
