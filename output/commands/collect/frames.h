/* Carries records through a launcher's output, which mixes that of all nodes with its own.
 *
 * A message is cut into lines of text that each name their sender. The lines have one length, which
 * divides the buffers of srun, Open MPI and Hydra, so that none of them cuts a line in two. They go
 * to stderr, because Open MPI makes stdout a terminal, whose reads end anywhere. */
#ifndef RS_OUTPUT_COMMANDS_COLLECT_FRAMES_H
#define RS_OUTPUT_COMMANDS_COLLECT_FRAMES_H

#include "base/command/index.h"

#include <stdbool.h>

/* Sends one message; `kind` is a letter. False if nobody listens. */
bool rs_frames_send(int file, uint64_t sender, char kind, const void *data, size_t length);

struct rs_message {
    char kind;
    void *data; /* to be freed; NULL if the message was damaged on its way */
    size_t length;
};

/* A zeroed one has received nothing. */
struct rs_frame_receiver {
    struct rs_index senders;
};

enum rs_frames_result { RS_FRAMES_OTHER_TEXT, RS_FRAMES_PENDING, RS_FRAMES_MESSAGE };

/* Takes one line of the launcher's output, and fills in the message if the line completes one. */
enum rs_frames_result rs_frames_receive(struct rs_frame_receiver *frames, const char *line,
                                        struct rs_message *message);

void rs_frames_free(struct rs_frame_receiver *frames);

#endif
