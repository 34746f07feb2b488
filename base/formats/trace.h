/* The trace's blocks in the record (see base/formats/record.h). */
#ifndef RS_BASE_FORMATS_TRACE_H
#define RS_BASE_FORMATS_TRACE_H

#include "base/formats/record.h"
#include "base/formats/transfer.h"

enum {
    RS_BLOCK_TRACE_WINDOW = RS_KINDS_OF('T'),
    RS_BLOCK_TRACE_CHUNK,
    RS_BLOCK_TRACE_CHANNELS,
};

enum rs_trace_trigger {
    RS_TRIGGER_INIT,
    RS_TRIGGER_TIME,
    RS_TRIGGER_REGION,
    RS_TRIGGER_PCONTROL,
    RS_TRIGGERS,
};

enum rs_trace_ending {
    RS_ENDING_NONE, /* the window lasts as long as the record */
    RS_ENDING_FULL,
    RS_ENDING_PCONTROL,
    RS_ENDINGS,
};

/* One in every record that was asked for a trace. */
struct rs_trace_window_block {
    struct rs_block block;
    uint64_t opened;        /* 0 until then; earlier entries are left from a window given up */
    uint64_t closed;        /* 0 until then; other threads may add a few entries after it */
    uint32_t trigger;       /* enum rs_trace_trigger */
    uint32_t ending;        /* enum rs_trace_ending */
    uint32_t channels_lost; /* whether some channel's messages before the window went uncounted */
    uint32_t unused;
};

enum rs_entry_kind {
    RS_ENTRY_CALL = 1,
    RS_ENTRY_POLLS,
    RS_ENTRY_ENTER,
    RS_ENTRY_LEAVE,
    RS_ENTRY_TRANSFER,
    RS_ENTRY_KINDS,
};

/* Entries of different sizes, each beginning with its kind. A thread's chunks follow each other in
 * order of id. A call's transfers come before it. */
struct rs_trace_chunk_block {
    struct rs_block block;
    uint64_t entries[];
};

struct rs_region_entry {
    uint32_t kind;
    uint32_t region; /* its row; may be a later block */
    uint64_t tick;
};

struct rs_call_entry {
    uint32_t kind;
    uint32_t call; /* its row; may be a later block */
    uint64_t start, end;
};

/* Successive polls that found nothing, under the first one's row. */
struct rs_polls_entry {
    struct rs_call_entry span;
    uint64_t count;
    uint64_t ticks; /* inside the polls */
};

/* A struct rs_transfer, with types that any bits are valid for. */
struct rs_transfer_entry {
    uint32_t kind;
    uint8_t transfer; /* enum rs_transfer_kind */
    uint8_t pending;
    uint8_t synchronous;
    uint8_t wildcard;
    int32_t peer;
    int32_t tag_or_members;
    uint64_t comm, bytes, order, posted;
};

/* The messages that a thread exchanged with one peer, on one communicator and with one tag, before
 * the window opened. MPI keeps these in order, so the counts tell which message is which. */
struct rs_trace_channel {
    uint64_t comm;
    int32_t peer, tag;
    uint64_t sent, received;
};

struct rs_trace_channels_block {
    struct rs_block block;
    struct rs_trace_channel channels[];
};

#endif
