#pragma once

// Users link files that were built for different processors. Of two inline functions with one name the linker keeps
// either, so segue's code lives in the inline namespace SEGUE_TARGET, whose name has a digit for each extension that a
// compiler may use unasked. Only the types that such files pass to each other, and what src/ compiles, lie outside it.

#include <segue/core/macros.hpp>

#if defined(__CUDACC__) || defined(__HIPCC__) || defined(SYCL_LANGUAGE_VERSION)
// A kernel must have one name in the host's pass and in the device's.
#define SEGUE_TARGET for_device
#else

// SEGUE_DIGIT(M) is 1 if M is defined as 1, which moves the arguments of SEGUE_SECOND along, and otherwise 0.
#define SEGUE_SHIFT_IF_1 ,
#define SEGUE_SECOND(first, second, ...) second
#define SEGUE_CALL(macro, ...) macro(__VA_ARGS__)
#define SEGUE_DIGIT(value) SEGUE_CALL(SEGUE_SECOND, SEGUE_SHIFT_IF_##value 1, 0, 0)
#define SEGUE_PASTE(a, b, c, d, e, f, g, h) a##b##c##d##e##f##g##h
#define SEGUE_JOIN(...) SEGUE_PASTE(__VA_ARGS__)
#define SEGUE_DIGITS(a, b, c, d, e, f, g, h)                                                                 \
  SEGUE_JOIN(SEGUE_DIGIT(a), SEGUE_DIGIT(b), SEGUE_DIGIT(c), SEGUE_DIGIT(d), SEGUE_DIGIT(e), SEGUE_DIGIT(f), \
             SEGUE_DIGIT(g), SEGUE_DIGIT(h))

// clang-format off
#define SEGUE_TARGET SEGUE_JOIN(for_,                                                                               \
  SEGUE_DIGITS(__SSE3__, __SSSE3__, __SSE4_1__, __SSE4_2__, __SSE4A__, __POPCNT__, __LZCNT__, __MOVBE__),           \
  SEGUE_DIGITS(__AVX__, __AVX2__, __FMA__, __FMA4__, __F16C__, __BMI__, __BMI2__, __GFNI__),                        \
  SEGUE_DIGITS(__AVX512F__, __AVX512VL__, __AVX512BW__, __AVX512DQ__, __AVX512VBMI__, __AVX512VBMI2__,              \
               __AVX512VPOPCNTDQ__, __AVX512FP16__),                                                                \
  SEGUE_DIGITS(__AVXVNNI__, __AVX512VNNI__, __AVX512BF16__, __APX_F__, __ARM_FEATURE_ATOMICS, __ARM_FEATURE_SVE,    \
               __ARM_FEATURE_SVE2, SEGUE_FAST_MATH),                                                                \
  SEGUE_DIGITS(SEGUE_MAY_REORDER_UNSEEN, SEGUE_UNDO_FLUSHING, 0, 0, 0, 0, 0, 0), , )
// clang-format on

#endif
