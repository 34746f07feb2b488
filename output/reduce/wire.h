/* Rows of totals and lists in a parcel. Texts travel as their content, each once a parcel. */
#ifndef RS_OUTPUT_REDUCE_WIRE_H
#define RS_OUTPUT_REDUCE_WIRE_H

#include "base/command/index.h"
#include "output/reduce/field.h"
#include "output/reduce/link.h"

/* A parcel is this head, the sections, and then the texts from number 1 on, each with its zero. */
struct rs_wire_head {
    uint64_t texts_start, is_crowded;
};

/* It is followed by two parts: a label for each row, and the rows. */
struct rs_section_head {
    uint64_t count;
    uint32_t label_size, size;
};

struct rs_layout {
    size_t label_size, size;
    const struct rs_field *fields;
    size_t field_count;
};

struct rs_section {
    size_t count;
    void *labels;
    char *rows;
};

/* Start from zeroes, and use it for one parcel at a time. */
struct rs_wire {
    struct rs_parcel parcel;
    bool is_crowded; /* some node had no room for a text, and took "(other)" for it */
    uint32_t *map;   /* from our texts to the parcel's, or the other way */
    size_t map_capacity;
    rs_text *texts;
    size_t text_count, text_capacity;
};

/* Writing: for each section, rs_wire_add gives room to fill, and rs_wire_encode follows. */
void rs_wire_begin(struct rs_wire *wire);
struct rs_section rs_wire_add(struct rs_wire *wire, const struct rs_layout *layout, size_t count);
void rs_wire_encode(struct rs_wire *wire, const struct rs_layout *layout,
                    struct rs_section section);
void rs_wire_end(struct rs_wire *wire);

/* Reading, once the parcel has been received. A section is valid until the next parcel. */
void rs_wire_open(struct rs_wire *wire);
struct rs_section rs_wire_take(struct rs_wire *wire, const struct rs_layout *layout);

void rs_wire_free(struct rs_wire *wire);

#endif
