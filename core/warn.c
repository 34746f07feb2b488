#include "core/warn.h"

#include "core/map.h"
#include "core/record.h"
#include "core/slow.h"

#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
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

/* A closed pipe or a full file must not kill the program for a line of ours. */
static void write_without_signals(const char *line, size_t length)
{
    sigset_t fatal;
    sigset_t before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    if (write(STDERR_FILENO, line, length) < 0)
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void print(const char *message)
{
    char line[sizeof PREFIX + MESSAGE_LIMIT];
    size_t length = (size_t)snprintf(line, sizeof line, PREFIX "%s", message);
    for (size_t index = 0; index < length; index++)
        if ((unsigned char)line[index] < ' ' || line[index] == '\x7f')
            line[index] = '?';
    line[length] = '\n';
    write_without_signals(line, length + 1);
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
        print(warning->message);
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
    warning->topic = strdup(topic);
    warning->message = warning->topic ? strdup(message) : NULL;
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
