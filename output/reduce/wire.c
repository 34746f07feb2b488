#include "output/reduce/wire.h"

#include "base/command/memory.h"

#include <stdlib.h>

/* Names may differ on every rank, and the root gets them all. A text is reckoned at its length and
 * what the rows that it keys may take. Beyond the budget, each parcel may still add the first few
 * of its texts, which are its hosts. */
enum { TEXT_BUDGET = 128 << 20, TEXT_OVERHEAD = 256, PARCEL_ALLOWANCE = 1 << 20 };

void rs_wire_begin(struct rs_wire *wire)
{
    wire->parcel.length = wire->text_count = 0;
    rs_parcel_add(&wire->parcel, sizeof(struct rs_wire_head));
    wire->map =
        rs_reserve(wire->map, &wire->map_capacity, rs_text_usage().count + 1, sizeof *wire->map);
    memset(wire->map, 0, wire->map_capacity * sizeof *wire->map);
}

struct rs_section rs_wire_add(struct rs_wire *wire, const struct rs_layout *layout, size_t count)
{
    struct rs_parcel *parcel = &wire->parcel;
    *(struct rs_section_head *)rs_parcel_add(parcel, sizeof(struct rs_section_head)) =
        (struct rs_section_head){count, (uint32_t)layout->label_size, (uint32_t)layout->size};
    size_t labels = parcel->length;
    rs_parcel_add(parcel, count * layout->label_size);
    char *rows = rs_parcel_add(parcel, count * layout->size);
    return (struct rs_section){count, parcel->data + labels, rows};
}

static rs_text number_in_parcel(struct rs_wire *wire, rs_text text)
{
    if (text && !wire->map[text]) {
        wire->texts =
            rs_reserve(wire->texts, &wire->text_capacity, wire->text_count + 1, sizeof text);
        wire->texts[wire->text_count++] = text;
        wire->map[text] = (uint32_t)wire->text_count;
    }
    return wire->map[text];
}

static rs_text text_of_number(struct rs_wire *wire, rs_text number)
{
    return number <= wire->text_count ? wire->map[number] : 0;
}

static void translate(struct rs_wire *wire, const struct rs_layout *layout,
                      struct rs_section section, rs_text (*look_up)(struct rs_wire *, rs_text))
{
    for (size_t i = 0; i < layout->field_count; i++)
        for (size_t row = 0; layout->fields[i].type == RS_TEXT && row < section.count; row++) {
            rs_text *text = (void *)(section.rows + row * layout->size + layout->fields[i].offset);
            *text = look_up(wire, *text);
        }
}

void rs_wire_encode(struct rs_wire *wire, const struct rs_layout *layout, struct rs_section section)
{
    translate(wire, layout, section, number_in_parcel);
}

void rs_wire_end(struct rs_wire *wire)
{
    *(struct rs_wire_head *)wire->parcel.data =
        (struct rs_wire_head){wire->parcel.length, wire->is_crowded};
    for (size_t i = 0; i < wire->text_count; i++) {
        const char *string = rs_string(wire->texts[i]);
        memcpy(rs_parcel_add(&wire->parcel, strlen(string) + 1), string, strlen(string) + 1);
    }
}

static size_t text_load(void)
{
    struct rs_text_usage usage = rs_text_usage();
    return usage.bytes + usage.count * TEXT_OVERHEAD;
}

void rs_wire_open(struct rs_wire *wire)
{
    struct rs_parcel *parcel = &wire->parcel;
    struct rs_wire_head head = *(struct rs_wire_head *)rs_parcel_take(parcel, sizeof head);
    size_t limit = text_load() + PARCEL_ALLOWANCE;
    wire->is_crowded |= head.is_crowded;
    wire->map = rs_reserve(wire->map, &wire->map_capacity, 1, sizeof *wire->map);
    wire->text_count = 0;
    for (parcel->position = head.texts_start; parcel->position < parcel->length;) {
        size_t length = strnlen(parcel->data + parcel->position, parcel->length - parcel->position);
        const char *string = rs_parcel_take(parcel, length + 1);
        if (text_load() > TEXT_BUDGET && text_load() > limit && !rs_text_find(string)) {
            string = "(other)";
            wire->is_crowded = true;
        }
        wire->map =
            rs_reserve(wire->map, &wire->map_capacity, ++wire->text_count + 1, sizeof *wire->map);
        wire->map[wire->text_count] = rs_intern(string);
    }
    parcel->position = sizeof head;
}

struct rs_section rs_wire_take(struct rs_wire *wire, const struct rs_layout *layout)
{
    struct rs_parcel *parcel = &wire->parcel;
    struct rs_section_head head = *(struct rs_section_head *)rs_parcel_take(parcel, sizeof head);
    bool fits = head.size == layout->size && head.label_size == layout->label_size &&
                head.count <= parcel->length;
    struct rs_section section = {
        head.count, rs_parcel_take(parcel, fits ? head.count * head.label_size : SIZE_MAX), NULL};
    section.rows = rs_parcel_take(parcel, head.count * head.size);
    translate(wire, layout, section, text_of_number);
    return section;
}

void rs_wire_free(struct rs_wire *wire)
{
    free(wire->parcel.data);
    free(wire->map);
    free(wire->texts);
    *wire = (struct rs_wire){.is_crowded = wire->is_crowded};
}
