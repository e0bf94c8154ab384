/* Which kernels are built, and how a file asks the compiler for its instructions without any flag. */
#ifndef TARGETS_H
#define TARGETS_H

#include <string.h>

#include "kernel.h"

#if defined(__x86_64__) || defined(_M_X64)
#define HAS_X86 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define HAS_ARM 1
#endif

#if defined(HAS_X86) && (__clang_major__ >= 13 || __GNUC__ >= 11 || _MSC_VER >= 1930)
#define HAS_AVX_VNNI 1
#endif

/* Only on Linux, where it was tried. */
#if defined(HAS_AVX_VNNI) && defined(__linux__)
#define HAS_AMX 1
#endif

#if defined(__GNUC__) || defined(__clang__)
#define HAS_GNU_C 1
#endif

#define PRAGMA(text) _Pragma(#text)
#if defined(EMULATED) /* by the tests, through SIMDe */
#define BEGIN_TARGET(features)
#define END_TARGET
#elif defined(__clang__)
#define BEGIN_TARGET(features) PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define END_TARGET PRAGMA(clang attribute pop)
#elif defined(__GNUC__)
#define IS_GCC 1
#define BEGIN_TARGET(features) PRAGMA(GCC push_options) PRAGMA(GCC target(features))
#define END_TARGET PRAGMA(GCC pop_options)
#else
#define BEGIN_TARGET(features)
#define END_TARGET
#endif

/* Only loops that are inlined and unrolled keep their sums in registers. */
#if defined(QUICK_TO_COMPILE) /* for the tests */
#define INLINE static inline
#define UNROLLED
#define IN_PAIRS
#elif defined(__clang__)
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED PRAGMA(clang loop unroll(full))
#define IN_PAIRS PRAGMA(unroll 2)
#elif defined(__GNUC__)
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED PRAGMA(GCC unroll 16)
#define IN_PAIRS PRAGMA(GCC unroll 2)
#else
#define INLINE static __forceinline
#define UNROLLED
#define IN_PAIRS
#endif

/* A loop that needs every register stays apart from its caller, whose constants would otherwise take some. */
#if defined(HAS_GNU_C)
#define APART static __attribute__((noinline))
#else
#define APART static __declspec(noinline)
#endif

#define ALIGNED _Alignas(64)

/* Stops GCC from reordering sums, and Clang from loading far ahead. x86 has too few registers for either. */
#if defined(IS_GCC)
#define SETTLE(sums) __asm__("" : "+v"(sums))
#elif defined(__clang__) && !defined(EMULATED)
#define SETTLE(sums) __asm__ volatile("" : "+v"(sums) : : "memory")
#else
#define SETTLE(sums)
#endif

extern const Kernel AMX, AVX512_VNNI, AVX_VNNI, AVX512, AVX2, NEON_DOT, REFERENCE;

/* The weights that a tile asks for while it works. They may lie past the last, which a prefetch allows. */
typedef struct {
    uintptr_t address;
    size_t pace; /* bytes for each input that the tile takes */
} Ahead;

static inline void fetch_ahead(Ahead ahead, size_t input) {
#if defined(HAS_GNU_C)
    __builtin_prefetch((const void *)(ahead.address + input * ahead.pace), 0, 2);
#endif
}

static inline void fetch_now(const void *address) {
#if defined(HAS_GNU_C)
    __builtin_prefetch(address, 0, 3);
#endif
}

/* Keeps an address in a register. The compiler would otherwise work out each one that is near it anew. */
static inline const void *held(const void *address) {
#if defined(HAS_GNU_C)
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
