/* Attributes that GCC and Clang share, under short names. */
#ifndef RS_BASE_COMPILER_H
#define RS_BASE_COMPILER_H

#define RS_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define RS_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define RS_NOINLINE __attribute__((noinline))
#define RS_INLINE static inline __attribute__((always_inline))
#define RS_PRINTF(string, first) __attribute__((format(printf, string, first)))
#define RS_COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { RS_CACHE_LINE = 64 };

/* Thread-local storage that is reached without a call into the loader. */
#define RS_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Follows a variable's declaration that the hot path reads: it is then reached without the GOT. */
#define RS_LOCAL __attribute__((visibility("hidden")))

/* An entry point for programs. Everything else is hidden. */
#define RS_EXPORT __attribute__((visibility("default")))

/* Follows a declaration that our companion libraries (GPTL, GASP) use. No stable interface. */
#define RS_SHARED(name) __asm__("rankscope_private_" #name) RS_EXPORT

#endif
