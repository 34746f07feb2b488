/* Files' names, and which file each descriptor means. No function here touches a file system, so
 * none adds to a server's load or hangs with one. Thread-safe; errno is kept. */
#ifndef RS_SOURCES_IO_FILES_H
#define RS_SOURCES_IO_FILES_H

#include "base/compiler.h"
#include "base/formats/io.h"

#include <stdbool.h>
#include <stdio.h>

enum {
    RS_IO_DESCRIPTORS = 1 << 16, /* the use of higher ones is unseen */
    RS_IO_FILES = 8192,          /* the most names, directories' sums included */
};

/* A cache of what /proc tells, so forgetting is always safe. Members are read and set atomically.
 */
struct rs_descriptor {
    struct rs_file_block *file;  /* NULL if unknown */
    struct rs_file_use_row *row; /* of its latest use, or NULL */
    uint64_t position;
    uint64_t end_ahead; /* how far beyond that the last request ended */
    FILE *stream;       /* the one that the program opened on it, until that is closed */
    enum rs_file_layer layer;
};

extern struct rs_descriptor *rs_descriptors RS_LOCAL;
extern unsigned rs_highest_descriptor RS_LOCAL; /* that was ever known */

/* What a socket, a pipe, a device or a file of /proc is. It is not in the record. */
extern struct rs_file_block rs_no_file RS_LOCAL;

extern bool rs_mpi_has_files RS_LOCAL; /* some file has RS_FILE_OF_MPI */

#define RS_GET(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define RS_SET(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELAXED)

/* At the start, and again in a forked child that goes on. False if files cannot be named. */
bool rs_files_start(unsigned room);

/* False in the child of a vfork, which has our memory but not our descriptors. */
bool rs_files_are_ours(void);

void rs_descriptors_forget(unsigned first, unsigned last);

/* Looks a descriptor up and remembers it. Beneath MPI, all but MPI_File_open's files are no files.
 * The functions that give a file never give NULL. */
struct rs_file_block *rs_file_of_descriptor(int descriptor, enum rs_file_layer layer);

/* For a path that the kernel has accepted. `flags` are added to the file's. */
struct rs_file_block *rs_file_of_path(int directory, const char *path, unsigned flags);

extern struct rs_file_block *rs_failed_file RS_LOCAL, *rs_other_file RS_LOCAL;

/* Writes the absolute form of a path, taken from the directory of thread `tid`'s descriptor or
 * AT_FDCWD, without `.` and `..`. False if it does not fit, or has no such form. */
bool rs_absolute_path(int tid, int directory, const char *path, char *absolute, size_t size);

/* The files so far, in the order of their first use. The list only grows. */
struct rs_file_block *const *rs_files(size_t *count);

#endif
