/* NVTX's ranges. Each module that was compiled with NVTX's header looks for a tool by itself. */
#ifndef RS_ADAPTERS_NVTX_NVTX_H
#define RS_ADAPTERS_NVTX_NVTX_H

/* The library that NVTX should open, which is ours; NULL if another tool is there, or if it is not
 * NVTX that asks. `question` is the variable's name. Call this within a slow path. */
const char *rs_nvtx_offer(const char *question);

#endif
