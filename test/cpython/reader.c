/* A Python module through which check_reader.py compares core/python/ with Python's own answers. */
#include <Python.h>

#include "core/python/code.c" /* NOLINT(bugprone-suspicious-include) */

#include <sys/uio.h>

static const struct rs_python_layout layouts[] = {
#include "core/python/layouts.def"
};

static struct rs_python python;

static bool peek(struct rs_python_memory *memory, void *to, uintptr_t from, size_t size)
{
    (void)memory;
    const struct iovec local = {to, size}, remote = {(void *)from, size};
    return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)size;
}

static struct rs_python_memory safely = {peek};

static PyObject *place_of(struct rs_python_memory *memory, const struct rs_python_frame *frame)
{
    struct rs_python_place place;
    if (!rs_python_describe(&python.layout, memory, frame, &place))
        Py_RETURN_NONE;
    uint64_t fingerprint =
        memory ? 0 : rs_python_fingerprint(&python.layout, frame, place.lines_used);
    return Py_BuildValue("yyIK", place.name, place.file, place.line,
                         (unsigned long long)fingerprint);
}

/* describe(address, offset, safely) gives (name, file, line, fingerprint), or None. */
static PyObject *describe(PyObject *self, PyObject *arguments)
{
    (void)self;
    struct rs_python_frame frame = {0};
    int is_safe = 0;
    if (!PyArg_ParseTuple(arguments, "knp", &frame.code, &frame.offset, &is_safe))
        return NULL;
    return place_of(is_safe ? &safely : NULL, &frame);
}

/* stack(safely) gives the same for each of the caller's frames. */
static PyObject *stack(PyObject *self, PyObject *is_safe)
{
    (void)self;
    struct rs_python_memory *memory = is_safe == Py_True ? &safely : NULL;
    struct rs_python_walk walk =
        rs_python_walk(&python, memory, (uintptr_t)PyGILState_GetThisThreadState());
    PyObject *places = PyList_New(0);
    for (struct rs_python_frame frame; rs_python_next(&walk, &frame);) {
        if (!frame.code || !((PyCodeObject *)frame.code)->co_firstlineno)
            continue;
        PyObject *place = place_of(memory, &frame);
        PyList_Append(places, place);
        Py_DECREF(place);
    }
    return walk.failed ? PyErr_Format(PyExc_AssertionError, "the walk failed") : places;
}

PyMODINIT_FUNC PyInit_reader(void)
{
    static PyMethodDef methods[] = {
        {"describe", describe, METH_VARARGS, NULL}, {"stack", stack, METH_O, NULL}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "reader",
                                     .m_methods = methods};
    bool free_threaded = false;
    PyObject *module = PyModule_Create(&definition);
#ifdef Py_GIL_DISABLED
    free_threaded = true;
    PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED);
#endif
    for (size_t index = 0; index < RS_COUNT_OF(layouts); index++)
        if (layouts[index].minor == PY_MINOR_VERSION &&
            layouts[index].free_threaded == free_threaded)
            python = (struct rs_python){layouts[index], .code_type = (uintptr_t)&PyCode_Type};
    return module;
}
