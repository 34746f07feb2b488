/* The hooks of IBM XL's -qfunctrace and -qdebug=function_trace. The newer form has a fourth
 * argument, which cannot be told from rubbish and is not read. Optimized code reuses the strings'
 * addresses, and gives an exit another line or file, so a function is known by its name's text. */
#include "adapters/hooks/hooks.h"
#include "adapters/hooks/selection.h"
#include "core/slow.h"
#include "core/warn.h"

#include <string.h>

struct xl_name {
    const char *text;
    size_t length; /* of an outlined OpenMP body, its parent's name */
    bool outlined;
    uintptr_t key;
};

/* 0 unless it is a whole, printable string. */
static size_t printable_length(const char *text)
{
    size_t length = 0;
    while (text && length <= RS_NAME_LIMIT && text[length] >= ' ' && text[length] <= '~')
        length++;
    return text && length <= RS_NAME_LIMIT && !text[length] ? length : 0;
}

static bool read_name(const char *text, struct xl_name *name)
{
    size_t length = printable_length(text);
    if (!length) {
        rs_warn("function name", "the compiler's hooks gave a function a missing or unprintable "
                                 "name; such functions are not timed, and count as their callers");
        return false;
    }
    *name = (struct xl_name){text, strcspn(text, "@"), strchr(text, '@') != NULL,
                             rs_hash_text(0, text, length) | 1};
    return name->length > 0;
}

static struct rs_hooked *find_function(struct rs_hooks *hooks, const struct xl_name *name,
                                       const char *file, int line)
{
    size_t file_length = printable_length(file);
    file = file_length ? file : "";
    uint64_t file_hash = rs_hash_text(1, file, file_length) | 1;
    struct rs_hooked *function = rs_hooked_find(hooks, name->key, file_hash);
    if (function)
        return function;
    struct rs_name_block *block =
        rs_name_of_source(name->text, name->length, file, line > 0 ? (uint32_t)line : 0);
    return rs_hooked_add(hooks, name->key, file_hash,
                         rs_selects_name(block->text, file) ? block : NULL);
}

static struct rs_hook_frame *find_frame(const struct rs_hooks *hooks, uintptr_t key)
{
    for (struct rs_hook_frame *frame = hooks->top; frame > hooks->base; frame--)
        if (frame->key == key)
            return frame;
    return NULL;
}

static bool parent_is_open(const struct rs_hooks *hooks, const struct xl_name *body)
{
    for (const struct rs_hook_frame *frame = hooks->top; frame > hooks->base; frame--) {
        const struct rs_name_block *open = frame->function->name;
        if (open && strncmp(open->text, body->text, body->length) == 0 && !open->text[body->length])
            return true;
    }
    return false;
}

/* On a worker thread, an outlined body stands for its parent, with time but no count. */
static void enter(struct rs_thread *thread, struct rs_hooks *hooks, const struct xl_name *name,
                  const char *file, int line)
{
    if (name->outlined && parent_is_open(hooks, name))
        return;
    struct rs_hooked *function = find_function(hooks, name, file, line);
    if (!function || !function->name ||
        (hooks->top == hooks->last && !rs_hooks_grow(hooks, function)))
        return;
    if (thread->region != hooks->top->region)
        rs_hooks_resume(thread, hooks);
    rs_hooks_push_without_slot(thread, hooks, function, hooks->top->stack_pointer);
    if (name->outlined)
        thread->region->row->count--;
    else
        rs_hooked_weigh(hooks);
}

enum action { ENTER, EXIT, CATCH };

static void handle(enum action action, const char *text, const char *file, int line)
{
    struct rs_hooks *hooks = rs_slow_depth ? NULL : rs_hooks_attach();
    struct xl_name name;
    if (!hooks || hooks->busy_at || !read_name(text, &name))
        return;
    rs_hooks_occupy(hooks, (uintptr_t)__builtin_dwarf_cfa());
    const struct rs_hook_frame *frame = action == ENTER ? NULL : find_frame(hooks, name.key);
    if (action == ENTER)
        enter(rs_self, hooks, &name, file, line);
    else if (frame)
        rs_hooks_unwind(rs_self, hooks, action == CATCH ? frame + 1 : frame);
    rs_hooks_release(hooks);
}

RS_EXPORT void __func_trace_enter(const char *name, const char *file, int line)
{
    handle(ENTER, name, file, line);
}

RS_EXPORT void __func_trace_exit(const char *name, const char *file, int line)
{
    handle(EXIT, name, file, line);
}

RS_EXPORT void __func_trace_catch(const char *name, const char *file, int line)
{
    handle(CATCH, name, file, line);
}
