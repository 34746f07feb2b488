#include "adapters/gptl/name.h"

#include "adapters/gptl/dialect.h"
#include "core/module.h"
#include "core/record.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>

static const char unnamed[] = "(unnamed)";

static struct rs_map by_text = RS_EMPTY_MAP; /* by hash and attempt */
static struct rs_map by_block = RS_EMPTY_MAP;

/* Leaves in `key` where the name is, or would be, filed. */
static struct rs_gptl_name *look_up(struct rs_gptl_text text, uint64_t key[2])
{
    key[0] = rs_gptl_hash(text);
    for (key[1] = 0;; key[1]++) {
        struct rs_gptl_name *name = rs_map_get(&by_text, key[0], key[1]);
        if (!name || rs_gptl_same_text(name->text, text))
            return name;
    }
}

static struct rs_gptl_name *new_name(struct rs_gptl_text text)
{
    struct rs_gptl_name *name = calloc(1, sizeof *name + 2 * (text.length + 1));
    if (!name)
        return NULL;
    char *chars = (char *)(name + 1), *shown = chars + text.length + 1;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = text.chars[i];
        chars[i] = text.chars[i];
        shown[i] = (char)(byte < ' ' || byte == 0x7f ? '?' : byte);
    }
    name->text = (struct rs_gptl_text){chars, text.length};
    name->shown = text.length ? shown : unnamed;
    name->id = by_text.count + 1;
    return name;
}

struct rs_gptl_name *rs_gptl_name_find(struct rs_gptl_text text)
{
    uint64_t key[2];
    return look_up(text, key);
}

struct rs_gptl_name *rs_gptl_name_add(struct rs_gptl_text text)
{
    uint64_t key[2];
    struct rs_gptl_name *name = look_up(text, key);
    if (name)
        return name;
    name = new_name(text);
    if (name && rs_map_put(&by_text, key[0], key[1], name))
        return name;
    free(name);
    return NULL;
}

void rs_gptl_name_claim(struct rs_gptl_name *name)
{
    if (name->block)
        return;
    size_t length = strlen(name->text.chars);
    name->block = length ? rs_name_of_text(name->text.chars, length)
                         : rs_name_of_text(unnamed, strlen(unnamed));
    if (!(name->block->flags & RS_NAME_OTHER))
        rs_map_put(&by_block, (uintptr_t)name->block, 0, name);
}

/* Within the process, only dynamic symbols are at hand. */
static void name_function(struct rs_code code, char *text, size_t size)
{
    const struct rs_module_block *module = rs_record_block(code.module);
    const void *address = rs_module_address(code);
    Dl_info info;
    if (address && dladdr(address, &info) && info.dli_saddr == address)
        snprintf(text, size, "%s", info.dli_sname);
    else
        snprintf(text, size, "%.100s+0x%" PRIx64, module ? basename(module->path) : "",
                 code.address);
}

struct rs_gptl_name *rs_gptl_name_of_block(const struct rs_name_block *block)
{
    struct rs_gptl_name *name = rs_map_get(&by_block, (uintptr_t)block, 0);
    if (name)
        return name;
    char text[RS_GPTL_LONGEST_NAME + 1];
    if (block->text[0])
        snprintf(text, sizeof text, "%s", block->text);
    else
        name_function(block->code, text, sizeof text);
    name = rs_gptl_name_add(rs_gptl_c_text(text));
    if (name)
        rs_map_put(&by_block, (uintptr_t)block, 0, name);
    return name;
}
