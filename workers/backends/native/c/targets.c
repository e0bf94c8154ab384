/* Ask the CPU, and the system, which kernels can run. */
#include "targets.h"

#if defined(HAS_X86)

typedef struct {
    unsigned eax, ebx, ecx, edx;
} CpuLeaf;

#if defined(_MSC_VER)
#include <intrin.h>

static CpuLeaf identify(int leaf, int part) {
    int registers[4];
    __cpuidex(registers, leaf, part);
    return (CpuLeaf){registers[0], registers[1], registers[2], registers[3]};
}

static unsigned saved_registers(void) { return (unsigned)_xgetbv(0); }
#else
#include <cpuid.h>

static CpuLeaf identify(int leaf, int part) {
    CpuLeaf answer;
    __cpuid_count(leaf, part, answer.eax, answer.ebx, answer.ecx, answer.edx);
    return answer;
}

static unsigned saved_registers(void) {
    unsigned low;
    unsigned high;
    __asm__("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}
#endif

enum { AVX_REGISTERS = 0x06, AVX512_REGISTERS = 0xe0 };

static int has_bit(unsigned flags, int bit) { return flags >> bit & 1; }

/* Whether the system saves these registers when it switches threads. */
static int system_saves(unsigned registers) { return (saved_registers() & registers) == registers; }

#if defined(HAS_AMX)
#include <sys/syscall.h>
#include <unistd.h>

enum { TILE_REGISTERS = 0x60000, REQUEST_PERMISSION = 0x1023, TILE_DATA = 18 };

/* Linux lets a process use the tiles only once it has asked. */
static int may_use_amx(CpuLeaf extended) {
    int has_byte_tiles = has_bit(extended.edx, 24) && has_bit(extended.edx, 25);
    if (!has_byte_tiles || !system_saves(TILE_REGISTERS)) return 0;
    return syscall(SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA) == 0;
}
#endif

static int find_fast_kernels(const Kernel **kernels) {
    if (identify(0, 0).eax < 7) return 0;
    CpuLeaf basic = identify(1, 0);
    int has_fma = has_bit(basic.ecx, 12);
    int has_xgetbv = has_bit(basic.ecx, 27);
    if (!has_fma || !has_xgetbv || !system_saves(AVX_REGISTERS)) return 0;

    CpuLeaf extended = identify(7, 0);
    int has_avx2 = has_bit(extended.ebx, 5);
    int has_avx512_bytes = has_bit(extended.ebx, 16) && has_bit(extended.ebx, 30);
    int has_avx512 = has_avx512_bytes && system_saves(AVX512_REGISTERS);
    int count = 0;
#if defined(HAS_AMX)
    if (has_avx512 && may_use_amx(extended)) kernels[count++] = &AMX;
#endif
    if (has_avx512 && has_bit(extended.ecx, 11)) kernels[count++] = &AVX512_VNNI;
#if defined(HAS_AVX_VNNI)
    int has_avx_vnni = extended.eax > 0 && has_bit(identify(7, 1).eax, 4);
    if (has_avx2 && has_avx_vnni) kernels[count++] = &AVX_VNNI;
#endif
    if (has_avx512) kernels[count++] = &AVX512;
    if (has_avx2) kernels[count++] = &AVX2;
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

static int find_fast_kernels(const Kernel **kernels) {
    if (!HAS_DOT_PRODUCT) return 0;
    kernels[0] = &NEON_DOT;
    return 1;
}

#else

static int find_fast_kernels(const Kernel **kernels) { return 0; }

#endif

int find_kernels(const Kernel *kernels[MAX_KERNELS]) {
    int count = find_fast_kernels(kernels);
    kernels[count] = &REFERENCE;
    return count + 1;
}
