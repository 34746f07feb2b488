/* Between the stand-in UPC runtime and the program that it runs on each UPC thread. */
#ifndef RS_TEST_PROGRAM_H
#define RS_TEST_PROGRAM_H

#include <gasp.h>

void run_program(gasp_context_t context, const char *scenario);
void runtimes_exit(int status) __asm__("__upc_exit");

#endif
