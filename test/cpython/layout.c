/* Prints the row of core/python/layouts.def for the Python whose headers it is compiled with. */
#define Py_BUILD_CORE
#include <Python.h>
#include <frameobject.h>
#include <stddef.h>

#define SINCE(minor) (PY_MINOR_VERSION >= (minor))

#if SINCE(14)
#include <internal/pycore_interpframe_structs.h>
#include <internal/pycore_stackref.h>
_Static_assert(FRAME_OWNED_BY_INTERPRETER == 3 && Py_TAG_BITS <= 3, "frames.h relies on these");
#elif SINCE(11)
#include <internal/pycore_frame.h>
#endif
#if PY_MINOR_VERSION == 12 || PY_MINOR_VERSION == 13
_Static_assert(FRAME_OWNED_BY_CSTACK == 3, "frames.h relies on this");
#endif

#include "core/python/layout.h"

_Static_assert(offsetof(PyThreadState, prev) == 0 && offsetof(PyThreadState, next) == 8 &&
                   offsetof(PyASCIIObject, length) == offsetof(PyVarObject, ob_size) &&
                   offsetof(PyUnicodeObject, data) == sizeof(PyCompactUnicodeObject),
               "no version has differed in these");

#define THREAD(member) offsetof(PyThreadState, member)
#define CODE(member) offsetof(PyCodeObject, member)

static void find_frames(struct rs_python_layout *layout)
{
#if SINCE(11)
#define FRAME(member) offsetof(_PyInterpreterFrame, member)
    layout->frame.previous = FRAME(previous);
#else
#define FRAME(member) offsetof(PyFrameObject, member)
    layout->thread.frame = THREAD(frame);
    layout->frame.previous = FRAME(f_back);
    layout->frame.instruction = FRAME(f_lasti);
#endif

#if SINCE(13)
    layout->thread.frame = THREAD(current_frame);
    layout->frame.code = FRAME(f_executable);
    layout->frame.instruction = FRAME(instr_ptr);
#else
    layout->frame.code = FRAME(f_code);
#endif

#if SINCE(12)
    layout->frame.owner = FRAME(owner);
#endif

#if PY_MINOR_VERSION == 10
    layout->thread.cframe = THREAD(cframe);
    layout->cframe.previous = offsetof(CFrame, previous);
#elif PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12
    layout->thread.cframe = THREAD(cframe);
    layout->cframe.frame = offsetof(_PyCFrame, current_frame);
    layout->cframe.previous = offsetof(_PyCFrame, previous);
    layout->frame.instruction = FRAME(prev_instr);
#endif

#if SINCE(14) && defined(Py_GIL_DISABLED)
    _Static_assert(offsetof(_PyCodeArray, entries) == 8, "code.c relies on this");
    layout->frame.copy = FRAME(tlbc_index);
    layout->code.copies = CODE(co_tlbc);
#endif
}

static void find_code(struct rs_python_layout *layout)
{
#if SINCE(11)
    layout->code.size = CODE(co_code_adaptive);
    layout->code.name = CODE(co_qualname);
#else
    layout->code.size = sizeof(PyCodeObject);
    layout->code.name = CODE(co_name);
#endif
#if SINCE(10)
    layout->code.lines = CODE(co_linetable);
#else
    layout->code.lines = CODE(co_lnotab);
#endif
    layout->code.file = CODE(co_filename);
    layout->code.first_line = CODE(co_firstlineno);
}

static uint32_t bits_of(PyASCIIObject string)
{
    uint32_t bits = 0;
    memcpy(&bits, &string.state, sizeof bits);
    return bits;
}

int main(void)
{
    int kind_bit = __builtin_ctz(bits_of((PyASCIIObject){.state.kind = 1}));
    if (bits_of((PyASCIIObject){.state.compact = 1}) != 8U << kind_bit ||
        bits_of((PyASCIIObject){.state.ascii = 1}) != 16U << kind_bit)
        return 1;
    struct rs_python_layout row = {.minor = PY_MINOR_VERSION};
#ifdef Py_GIL_DISABLED
    row.free_threaded = 1;
#endif
    find_frames(&row);
    find_code(&row);
    printf("{%d, %d, %zu, %zu, %zu, ", row.minor, row.free_threaded,
           offsetof(PyTypeObject, tp_basicsize), offsetof(PyObject, ob_type),
           offsetof(PyVarObject, ob_size));
    printf("{%d, %d, %zu}, {%d, %d}, ", row.thread.frame, row.thread.cframe, THREAD(thread_id),
           row.cframe.frame, row.cframe.previous);
    printf("{%d, %d, %d, %d, %d}, ", row.frame.code, row.frame.previous, row.frame.instruction,
           row.frame.owner, row.frame.copy);
    printf("{%d, %d, %d, %d, %d, %d}, ", row.code.size, row.code.name, row.code.file,
           row.code.first_line, row.code.lines, row.code.copies);
    printf("{%zu, %d, %zu, %zu}, %zu},\n", offsetof(PyASCIIObject, state), kind_bit,
           sizeof(PyASCIIObject), sizeof(PyCompactUnicodeObject), offsetof(PyBytesObject, ob_sval));
    return 0;
}
