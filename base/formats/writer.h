/* Rank 0 hands rankscope-writer every record, in rank order, on its standard input:
 *
 *     (uint64_t length, a packed record of that length)...  uint64_t 0
 *
 * The writer takes its settings from the first record's facts, prints the summary and its own
 * errors, and answers on the same socket with one byte: RS_WRITER_DONE once the file is safe. */
#ifndef RS_BASE_FORMATS_WRITER_H
#define RS_BASE_FORMATS_WRITER_H

enum { RS_WRITER_DONE = 'D', RS_WRITER_FAILED = 'F' };
enum { RS_BATCH_BYTES = 256 << 10 }; /* the most that is sent at a time */

#endif
