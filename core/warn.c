#include "core/warn.h"

#include "base/utf8.h"
#include "core/arena.h"
#include "core/descriptors.h"
#include "core/map.h"
#include "core/record.h"
#include "core/slow.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "rankscope: "

enum { TOPIC_LIMIT = 64, MESSAGE_LIMIT = 1024 };

/* No lock guards these: the record's lock is held around some warnings, and taken within all. */
static struct warning {
    _Atomic uint64_t topic_hash; /* 0 while the slot is free */
    char *topic;
    char *_Atomic message; /* set last */
    struct rs_warning_block *_Atomic block;
    atomic_bool kept, printed;
} warnings[TOPIC_LIMIT];

static atomic_bool keeping, printing;

static bool print(const char *message)
{
    char line[sizeof PREFIX + MESSAGE_LIMIT];
    snprintf(line, sizeof line, PREFIX "%s", message);
    char *end = line;
    for (size_t length; *end; end += length ? length : 1)
        if (!(length = rs_utf8_printable(end)))
            *end = '?';
    *end++ = '\n';
    return rs_is_jobs_output(STDERR_FILENO) &&
           rs_write_without_signals(STDERR_FILENO, line, (size_t)(end - line));
}

/* Not strdup: the timer's thread warns too. */
static char *copy_of(const char *text)
{
    char *copy = rs_arena_allocate(strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text)) : NULL;
}

static void settle(struct warning *warning)
{
    const struct rs_warning_block head = {.block.kind = RS_BLOCK_WARNING};
    if (!warning->message)
        return;
    if (keeping && !atomic_exchange(&warning->kept, true))
        warning->block = rs_record_append_text(&head, offsetof(struct rs_warning_block, text),
                                               warning->topic, warning->message, RS_ROOM_RESERVE);
    if (printing && !atomic_exchange(&warning->printed, true))
        warning->printed = print(warning->message);
    if (warning->block && warning->printed)
        __atomic_store_n(&warning->block->printed, true, __ATOMIC_RELAXED);
}

/* NULL if the topic has been warned of. */
static struct warning *claim(const char *topic)
{
    uint64_t hash = rs_hash_text(0, topic, strlen(topic)) | 1;
    for (struct warning *warning = warnings; warning < warnings + TOPIC_LIMIT; warning++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&warning->topic_hash, &found, hash))
            return warning;
        if (found == hash)
            break;
    }
    return NULL;
}

void rs_warn(const char *topic, const char *format, ...)
{
    struct warning *warning = claim(topic);
    if (!warning)
        return;
    RS_SLOW_PATH(NULL);
    char message[MESSAGE_LIMIT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    warning->topic = copy_of(topic);
    warning->message = warning->topic ? copy_of(message) : NULL;
    settle(warning);
}

void rs_say(const char *format, ...)
{
    RS_SLOW_PATH(NULL);
    char message[MESSAGE_LIMIT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    print(message);
}

static void settle_all(void)
{
    RS_SLOW_PATH(NULL);
    for (struct warning *warning = warnings; warning < warnings + TOPIC_LIMIT; warning++)
        settle(warning);
}

void rs_warnings_keep(void)
{
    keeping = true;
    settle_all();
}

void rs_warnings_print(void)
{
    printing = true;
    settle_all();
}
