/* Which kernels are built, and how a file asks the compiler for its instructions without any flag. */
#ifndef TARGETS_H
#define TARGETS_H

#include <string.h>

#include "bert.h"

#if defined(__x86_64__) || defined(_M_X64)
#define HAS_X86 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define HAS_ARM 1
#endif

#if defined(HAS_X86) && (__clang_major__ >= 13 || __GNUC__ >= 11 || _MSC_VER >= 1930)
#define HAS_AVX_VNNI 1
#endif

#define PRAGMA(text) _Pragma(#text)
#if defined(EMULATED) /* by the tests, through SIMDe */
#define BEGIN_TARGET(features)
#define END_TARGET
#define UNROLLED
#define IN_PAIRS
#elif defined(__clang__)
#define BEGIN_TARGET(features) PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define END_TARGET PRAGMA(clang attribute pop)
#define UNROLLED PRAGMA(unroll)
#define IN_PAIRS PRAGMA(unroll 2)
#elif defined(__GNUC__)
#define IS_GCC 1
#define BEGIN_TARGET(features) PRAGMA(GCC push_options) PRAGMA(GCC target(features))
#define END_TARGET PRAGMA(GCC pop_options)
#define UNROLLED PRAGMA(GCC unroll 16)
#define IN_PAIRS PRAGMA(GCC unroll 2)
#else
#define BEGIN_TARGET(features)
#define END_TARGET
#define UNROLLED
#define IN_PAIRS
#endif

#if defined(__GNUC__)
#define PREFETCH(address) __builtin_prefetch(address, 0, 2)
#else
#define PREFETCH(address) ((void)(address))
#endif

/* Stops GCC from reordering sums on x86, for which it has too few registers. */
#if defined(IS_GCC)
#define SETTLE(sums) __asm__("" : "+v"(sums))
#else
#define SETTLE(sums)
#endif

extern const Kernel AVX512_VNNI, AVX_VNNI, AVX512, AVX2, NEON_DOT, REFERENCE;

/* Keeps an address in a register. GCC would otherwise work out each one that is near it anew. */
static inline const void *held(const void *address) {
#if defined(IS_GCC)
    __asm__("" : "+r"(address));
#endif
    return address;
}

static inline int32_t four_bytes(const uint8_t *bytes) {
    int32_t value;
    memcpy(&value, bytes, 4);
    return value;
}

#endif
