/* Ask the CPU, and the system, which kernels can run. */
#include "targets.h"

#if defined(HAS_X86)
#if defined(_MSC_VER)
#include <intrin.h>
static void identify(unsigned leaf, unsigned part, unsigned out[4]) { __cpuidex((int *)out, leaf, part); }
static unsigned saved_registers(void) { return (unsigned)_xgetbv(0); }
#else
#include <cpuid.h>
static void identify(unsigned leaf, unsigned part, unsigned out[4]) {
    __cpuid_count(leaf, part, out[0], out[1], out[2], out[3]);
}
static unsigned saved_registers(void) {
    unsigned low, high;
    __asm__("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}
#endif

static int find_kernels(const Kernel **found) {
    enum { A, B, C, D };
    unsigned top[4], basic[4], extended[4], more[4] = {0};
    int count = 0;
    identify(0, 0, top);
    identify(1, 0, basic);
    int has_fma = basic[C] >> 12 & 1, has_xgetbv = basic[C] >> 27 & 1;
    if (top[A] < 7 || !has_fma || !has_xgetbv || (saved_registers() & 6) != 6) return 0;
    identify(7, 0, extended);
    if (extended[A]) identify(7, 1, more);
    int has_avx2 = extended[B] >> 5 & 1, has_avx512 = (extended[B] >> 16 & 1) && (saved_registers() & 0xe0) == 0xe0;
    if (has_avx512 && (extended[C] >> 11 & 1)) found[count++] = &AVX512_VNNI;
#if defined(HAS_AVX_VNNI)
    if (has_avx2 && (more[A] >> 4 & 1)) found[count++] = &AVX_VNNI;
#endif
    if (has_avx512 && (extended[B] >> 30 & 1)) found[count++] = &AVX512;
    if (has_avx2) found[count++] = &AVX2;
    return count;
}
#elif defined(HAS_ARM)
#if defined(__linux__)
#include <sys/auxv.h>
#define HAS_DOT_PRODUCT (getauxval(AT_HWCAP) >> 20 & 1)
#elif defined(_WIN32)
#include <windows.h>
#define HAS_DOT_PRODUCT IsProcessorFeaturePresent(PF_ARM_V82_DP_INSTRUCTIONS_AVAILABLE)
#elif defined(__APPLE__)
#define HAS_DOT_PRODUCT 1
#else
#define HAS_DOT_PRODUCT 0
#endif

static int find_kernels(const Kernel **found) {
    found[0] = &NEON_DOT;
    return HAS_DOT_PRODUCT ? 1 : 0;
}
#else
static int find_kernels(const Kernel **found) { return (void)found, 0; }
#endif

const Kernel *kernel_at(int place) {
    const Kernel *found[4];
    int count = find_kernels(found);
    return place < count ? found[place] : place == count ? &REFERENCE : NULL;
}
