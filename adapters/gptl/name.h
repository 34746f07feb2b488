/* Timer names, kept once and for the life of the process, so that handles outlive GPTLfinalize. */
#ifndef RS_GPTL_NAME_H
#define RS_GPTL_NAME_H

#include "core/map.h"
#include "core/name.h"

#include <stdbool.h>
#include <string.h>

/* Need not be terminated. chars is NULL where the program passed NULL. */
struct rs_gptl_text {
    const char *chars;
    size_t length;
};

struct rs_gptl_name {
    struct rs_gptl_text text;    /* terminated */
    const char *shown;           /* fit for a line of a report */
    struct rs_name_block *block; /* set once a GPTL call has used the name, if Rankscope is on */
    uint32_t id;                 /* from 1; it serves as the handle */
};

RS_INLINE struct rs_gptl_text rs_gptl_c_text(const char *string)
{
    return (struct rs_gptl_text){string, RS_LIKELY(string) ? strlen(string) : 0};
}

/* Without the blanks that Fortran pads with, and up to the NUL that some callers add. */
RS_INLINE struct rs_gptl_text rs_gptl_fortran_text(const char *chars, int length)
{
    size_t used = chars && length > 0 ? (size_t)length : 0;
    while (used && RS_UNLIKELY(chars[used - 1] == ' ' || !chars[used - 1]))
        used--;
    return (struct rs_gptl_text){chars, used};
}

enum { RS_GPTL_TERMINATED = -1 }; /* as the length of a C string */

RS_INLINE struct rs_gptl_text rs_gptl_text_of(const char *chars, int length)
{
    return length == RS_GPTL_TERMINATED ? rs_gptl_c_text(chars)
                                        : rs_gptl_fortran_text(chars, length);
}

RS_INLINE uint64_t rs_gptl_word(const char *chars)
{
    uint64_t word;
    memcpy(&word, chars, sizeof word);
    return word;
}

/* These two go a word at a time, the last word overlapping: a call would cost more than they do. */
RS_INLINE uint64_t rs_gptl_hash(struct rs_gptl_text text)
{
    uint64_t hash = text.length;
    if (text.length < sizeof hash) {
        for (size_t i = 0; i < text.length; i++)
            hash = hash << 8 | (unsigned char)text.chars[i];
        return hash;
    }
    size_t last = text.length - sizeof hash;
    for (size_t i = 0; i < last; i += sizeof hash) {
        hash = (hash ^ rs_gptl_word(text.chars + i)) * RS_GOLDEN;
        hash ^= hash >> 32;
    }
    hash = (hash ^ rs_gptl_word(text.chars + last)) * RS_GOLDEN;
    return hash ^ hash >> 32;
}

RS_INLINE bool rs_gptl_same_text(struct rs_gptl_text known, struct rs_gptl_text text)
{
    if (known.length != text.length || !text.chars)
        return false;
    if (text.length < sizeof(uint64_t))
        return memcmp(known.chars, text.chars, text.length) == 0;
    size_t last = text.length - sizeof(uint64_t);
    uint64_t difference = rs_gptl_word(known.chars + last) ^ rs_gptl_word(text.chars + last);
    for (size_t i = 0; i < last; i += sizeof difference)
        difference |= rs_gptl_word(known.chars + i) ^ rs_gptl_word(text.chars + i);
    return !difference;
}

/* All of these need the lock, and give NULL for none or if memory ran out. */
struct rs_gptl_name *rs_gptl_name_find(struct rs_gptl_text text);
struct rs_gptl_name *rs_gptl_name_add(struct rs_gptl_text text);

/* Makes the name one of GPTL's own, with a block in the record. */
void rs_gptl_name_claim(struct rs_gptl_name *name);

/* The name of any region of the record: a GPTL timer, an instrumented function or another. */
struct rs_gptl_name *rs_gptl_name_of_block(const struct rs_name_block *block);

#endif
