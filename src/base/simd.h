#ifndef KL_BASE_SIMD_H
#define KL_BASE_SIMD_H

/* Compiles a static function for AVX-512, AVX2 and the baseline, and picks one at load time.
 * The pick runs before ThreadSanitizer is ready, so that build goes without. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define KL_SIMD __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define KL_SIMD
#endif

/* For helpers of KL_SIMD functions, which get the caller's instruction set only when inlined. */
#define KL_INLINE static inline __attribute__((always_inline))

#endif
