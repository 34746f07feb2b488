/* The measures of functions.def: each forwards a call and counts it. They give the function's own
 * result and errno, and are safe in a signal handler, after vfork and under cancellation. */
#ifndef RS_SOURCES_IO_CALLS_H
#define RS_SOURCES_IO_CALLS_H

#include "sources/io/function.h"

rs_io_code rs_io_read, rs_io_read_at, rs_io_stream_read;
rs_io_code rs_io_write, rs_io_write_at, rs_io_stream_write, rs_io_print;
rs_io_code rs_io_send, rs_io_await, rs_io_awaited, rs_io_sync;
rs_io_code rs_io_open, rs_io_open_stream, rs_io_open_directory, rs_io_adopt;
rs_io_code rs_io_close, rs_io_close_stream, rs_io_replace, rs_io_close_range, rs_io_close_from;
rs_io_code rs_io_seek, rs_io_control, rs_io_on_descriptor, rs_io_on_path;
intptr_t rs_io_copy(RS_IO_PARAMETERS, intptr_t flags);

#endif
