/* Rankscope's timers, for C and C++.
 *
 * Regions nest, and each thread has a tree of its own. They may be used before MPI_Init and without
 * MPI. Those still open at the end are closed there. Every function is thread-safe and keeps errno.
 *
 * The int functions return 0, or -1 after one warning: for a NULL, empty or over-long name (more
 * than 4096 bytes), and for a stop of a region that this thread does not have open. When Rankscope
 * is switched off they do nothing and return 0. */
#ifndef RANKSCOPE_H
#define RANKSCOPE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The name is copied. A stop also closes any regions left open inside its own, with a warning. */
int rankscope_start(const char *name);
int rankscope_stop(const char *name);

/* The same, for names of at most `length` bytes that need no terminator. */
int rankscope_start_n(const char *name, size_t length);
int rankscope_stop_n(const char *name, size_t length);

/* A name that has been looked up already. It serves all threads, for the life of the process. */
typedef const struct rankscope_name *rankscope_handle;

/* NULL for a bad name. */
rankscope_handle rankscope_register(const char *name);
rankscope_handle rankscope_register_n(const char *name, size_t length);
int rankscope_start_handle(rankscope_handle handle);
int rankscope_stop_handle(rankscope_handle handle);

#ifdef __cplusplus
}

extern "C++" {
namespace rankscope
{

/* Times its own lifetime: `rankscope::scope timer("solve");`. The name need not outlive it. */
class scope
{
  public:
    explicit scope(rankscope_handle handle) noexcept : handle_(handle)
    {
        rankscope_start_handle(handle_);
    }
    explicit scope(const char *name) noexcept : scope(rankscope_register(name)) {}
    scope(const scope &) = delete;
    scope &operator=(const scope &) = delete;
    ~scope()
    {
        rankscope_stop_handle(handle_);
    }

  private:
    rankscope_handle handle_;
};

} // namespace rankscope
}
#endif

#endif
