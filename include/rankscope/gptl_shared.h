/* The functions that both GPTL dialects have alike. Include gptl.h, not this.
 *
 * Each returns 0, or -1 after a warning. A thread number below 0 means the caller. */
#ifndef RANKSCOPE_GPTL_SHARED_H
#define RANKSCOPE_GPTL_SHARED_H

#ifdef __cplusplus
extern "C" {
#endif

/* Before GPTLinitialize. An option may also be the code of an event. */
int GPTLsetoption(int option, int value);
int GPTLsetutr(int clock);

/* No other thread may be timing during these three. The last two leave the profile as it is. */
int GPTLinitialize(void);
int GPTLreset(void);
int GPTLfinalize(void);

int GPTLstart(const char *name);
int GPTLstop(const char *name);

/* For the whole process. While it is disabled, starts and stops do nothing. */
int GPTLenable(void);
int GPTLdisable(void);

/* Seconds; the wall clock's origin is arbitrary. */
int GPTLstamp(double *wall, double *user, double *system);

/* Write the process's timers: to timing.ID, or to a path or "stderr". */
int GPTLpr(int id);
int GPTLpr_file(const char *path);

int GPTLprint_memusage(const char *label);

int GPTLquery(const char *name, int thread, int *count, int *on, double *wall, double *user,
              double *system, long long *counters, int max_counters);
int GPTLget_wallclock(const char *name, int thread, double *seconds);
int GPTLget_eventvalue(const char *name, const char *event, int thread, double *value);

/* Timers are numbered from 0, in the order of their first use. A name that fills `size` bytes is
 * not terminated. */
int GPTLget_nregions(int thread, int *count);
int GPTLget_regionname(int thread, int index, char *name, int size);

int GPTL_PAPIlibraryinit(void);
int GPTLevent_name_to_code(const char *name, int *code);
/* `name` needs room for 128 bytes. */
int GPTLevent_code_to_name(int code, char *name);

#ifdef __cplusplus
}
#endif

#endif
