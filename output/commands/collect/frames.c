/* A line is: the mark, the sender (16 digits), a letter, and bytes in hexadecimal, padded with
 * dots. The letter is "+" until a message's last line, which has its kind. The bytes are the
 * message's length, as a uint64_t, and its zlib stream, whose checksum exposes any damage. */
#include "output/commands/collect/frames.h"

#include "base/command/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define MARK "@rankscope1"

enum {
    LINE_LENGTH = 512, /* with its newline */
    MARK_LENGTH = sizeof MARK - 1,
    SENDER_LENGTH = 16,
    HEAD_LENGTH = MARK_LENGTH + SENDER_LENGTH + 1,
    LINE_BYTES = (LINE_LENGTH - HEAD_LENGTH - 1) / 2,
    MOST_COMPRESSION = 1040, /* that deflate can reach */
};

static const char digits[] = "0123456789abcdef";

struct partial {
    unsigned char *bytes;
    size_t length, capacity;
};

static bool send_line(int file, uint64_t sender, char letter, const unsigned char *bytes,
                      size_t count)
{
    char line[LINE_LENGTH];
    snprintf(line, sizeof line, MARK "%016" PRIx64 "%c", sender, letter);
    memset(line + HEAD_LENGTH, '.', sizeof line - HEAD_LENGTH);
    for (size_t i = 0; i < count; i++) {
        line[HEAD_LENGTH + 2 * i] = digits[bytes[i] >> 4];
        line[HEAD_LENGTH + 2 * i + 1] = digits[bytes[i] & 15];
    }
    line[LINE_LENGTH - 1] = '\n';
    return write(file, line, sizeof line) == sizeof line;
}

bool rs_frames_send(int file, uint64_t sender, char kind, const void *data, size_t length)
{
    uint64_t original = length;
    uLongf size = compressBound(length);
    unsigned char *bytes = rs_allocate(sizeof original + size, 1);
    memcpy(bytes, &original, sizeof original);
    bool sent = compress2(bytes + sizeof original, &size, data, length, Z_BEST_SPEED) == Z_OK;
    size += sizeof original;
    for (size_t done = 0; sent && done < size; done += LINE_BYTES) {
        bool is_last = size - done <= LINE_BYTES;
        sent = send_line(file, sender, is_last ? kind : '+', bytes + done,
                         is_last ? size - done : LINE_BYTES);
    }
    free(bytes);
    return sent;
}

static void unpack(const struct partial *partial, struct rs_message *message)
{
    uint64_t original;
    if (partial->length < sizeof original)
        return;
    memcpy(&original, partial->bytes, sizeof original);
    if (original / MOST_COMPRESSION > partial->length)
        return;
    uLongf size = original;
    void *data = rs_allocate(size + 1, 1);
    if (uncompress(data, &size, partial->bytes + sizeof original,
                   partial->length - sizeof original) == Z_OK) {
        message->data = data;
        message->length = size;
    } else {
        free(data);
    }
}

enum rs_frames_result rs_frames_receive(struct rs_frame_receiver *frames, const char *line,
                                        struct rs_message *message)
{
    line = strstr(line, MARK); /* the launcher may label it */
    if (!line || strlen(line) < HEAD_LENGTH)
        return RS_FRAMES_OTHER_TEXT;
    frames->senders.value_size = sizeof(struct partial);
    struct partial *partial = rs_index_at(&frames->senders, line + MARK_LENGTH, SENDER_LENGTH);
    const char *hex = line + HEAD_LENGTH;
    size_t count = strspn(hex, digits) / 2;
    partial->bytes = rs_reserve(partial->bytes, &partial->capacity, partial->length + count, 1);
    for (size_t i = 0; i < count; i++)
        partial->bytes[partial->length++] =
            (unsigned char)((strchr(digits, hex[2 * i]) - digits) << 4 |
                            (strchr(digits, hex[2 * i + 1]) - digits));
    if (hex[-1] == '+')
        return RS_FRAMES_PENDING;
    *message = (struct rs_message){.kind = hex[-1]};
    unpack(partial, message);
    free(partial->bytes);
    *partial = (struct partial){0};
    return RS_FRAMES_MESSAGE;
}

void rs_frames_free(struct rs_frame_receiver *frames)
{
    struct partial *partials = frames->senders.values;
    for (uint32_t i = 0; i < frames->senders.count; i++)
        free(partials[i].bytes);
    rs_index_free(&frames->senders);
}
