/* Where CPython keeps what a walk of its frames needs. All are offsets in bytes unless noted, and 0
 * where a version has no such member. test/cpython/layout.c gives each one's meaning in CPython's
 * own terms, and prints a version's row of layouts.def from its headers. */
#ifndef RS_CORE_PYTHON_LAYOUT_H
#define RS_CORE_PYTHON_LAYOUT_H

#include <stdint.h>

struct rs_python_layout {
    uint16_t minor, free_threaded; /* of Python 3 */
    uint16_t type_size;            /* in a type, the size of its objects */
    uint16_t object_type, object_size;
    struct {
        uint16_t frame, cframe, id;
    } thread;
    struct {
        uint16_t frame, previous;
    } cframe; /* one for each call of the interpreter's loop, on the C stack */
    struct {
        uint16_t code, previous, instruction, owner, copy;
    } frame;
    struct {
        uint16_t size; /* no offset; the instructions follow, from 3.11 */
        uint16_t name, file, first_line, lines, copies;
    } code;
    struct {
        uint16_t state, kind_bit, ascii_data, data;
    } string;
    uint16_t bytes_data;
};

#endif
