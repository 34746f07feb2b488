#include "core/script.h"

#include "core/map.h"
#include "core/record.h"
#include "core/slow.h"

#include <string.h>

/* Code from no file, such as "<string>", must leave room for the rest. */
enum { MOST_FROM_FILES = 16384, MOST_GENERATED = 512 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rs_map functions = RS_EMPTY_MAP;

static const struct rs_script_function_block *function_of(const char *name, const char *file,
                                                          unsigned *left)
{
    uint64_t first = rs_hash_text(0, name, strlen(name));
    uint64_t second = rs_hash_text(0, file, strlen(file));
    struct rs_script_function_block *function = rs_map_get(&functions, first, second);
    if (function || !*left)
        return function;
    const struct rs_script_function_block head = {.block.kind = RS_BLOCK_SCRIPT_FUNCTION};
    function = rs_record_append_text(&head, sizeof head, name, file, RS_ROOM_ORDINARY);
    if (function) {
        rs_map_put(&functions, first, second, function);
        --*left;
    }
    return function;
}

struct rs_code rs_script_locate(const char *name, const char *file, uint32_t line)
{
    static const char rest[] = "(other Python code)";
    static unsigned from_files = MOST_FROM_FILES, generated = MOST_GENERATED, for_rest = 1;
    RS_SLOW_PATH(&lock);
    bool is_generated = *file == '<' && strncmp(file, "<frozen ", strlen("<frozen ")) != 0;
    const struct rs_script_function_block *function =
        function_of(name, file, is_generated ? &generated : &from_files);
    if (function)
        return (struct rs_code){.address = line, .module = function->block.id};
    function = function_of("", rest, &for_rest);
    return (struct rs_code){.module = function ? function->block.id : 0};
}
