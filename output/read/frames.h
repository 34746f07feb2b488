/* A record's sampled frames (base/formats/stacks.h) as paths of routines. It checks what it reads.
 */
#ifndef RS_OUTPUT_READ_FRAMES_H
#define RS_OUTPUT_READ_FRAMES_H

#include "base/formats/stacks.h"
#include "output/read/rank.h"
#include "output/symbols/routines.h"

enum { RS_PATH_LIMIT = 2 * RS_MAX_STACK_DEPTH };

/* The innermost frame of a script that is the user's own, and not of an installed package. */
struct rs_script_place {
    uint32_t routine;
    rs_text line; /* empty if there is no such frame */
};

/* Inlined functions are in it. The C library's start of a process or thread is not, and what
 * repeats at once, as in recursion or in a library without symbols, is there once. */
struct rs_path {
    uint32_t depth;
    bool is_cut;
    rs_text line; /* in the innermost, or else a script's; or empty */
    struct rs_script_place script;
    uint32_t routines[RS_PATH_LIMIT]; /* innermost first */
};

/* A frame is named when the first path needs it. The rank must outlive this. */
struct rs_frames *rs_frames_open(const struct rs_rank *rank);
void rs_frames_close(struct rs_frames *frames);

/* Appends a count's stack to the path, which may already hold what its innermost frame called. */
void rs_frames_follow(struct rs_frames *frames, const struct rs_stack_count *count,
                      struct rs_path *path);

void rs_path_push(struct rs_path *path, uint32_t routine);

/* The names, outermost first and joined by ";", after "(cut)" if it is. A very long one loses its
 * middle. */
enum { RS_LONGEST_STACK_TEXT = 8192 };
rs_text rs_path_text(const uint32_t *routines, uint32_t depth, bool is_cut);

/* Adds to an unfinished rank's position the stack and line where its thread was last seen, if that
 * tells of now. */
void rs_frames_locate(struct rs_rank *rank);

#endif
