/* The settings as they are typed on a command line: RANKSCOPE_TRACE_START is trace-start. */
#ifndef RS_BATCH_FLAGS_H
#define RS_BATCH_FLAGS_H

#include "base/settings.h"

#include <stdio.h>

/* The setting that `length` bytes name, in any letter case and with - or _; else RS_SETTINGS. */
enum rs_setting rs_flag_find(const char *name, size_t length);

/* The functions below put settings into the environment. Each returns NULL, or what is wrong. */

/* "name=value"; a switch may also be "name" or "no-name". */
const char *rs_flag_apply(const char *flag, bool overwrite);

/* Such flags, joined by commas. A piece that names no setting continues a value of free text:
 * "events=PAPI_TOT_CYC,PAPI_TOT_INS,pin=core". "on" and "off" stand for enable=on and off. */
const char *rs_flag_apply_list(const char *list, bool overwrite);

/* Prints an entry of --help for each setting. */
void rs_flags_describe(FILE *out);

#endif
