#pragma once

// Users link files that were built for different processors. Of two inline functions with one name the linker keeps
// either, so segue's code lives in the inline namespace SEGUE_TARGET, whose name has a bit for each extension that a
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
#define SEGUE_PASTE(a, b, c, d, e) a##b##c##d##e
#define SEGUE_JOIN(...) SEGUE_PASTE(__VA_ARGS__)
// SEGUE_HEX(A, B, C, D) is the four digits of those macros as one, to keep the compiler's messages short.
#define SEGUE_HEX(a, b, c, d) SEGUE_JOIN(SEGUE_HEX_, SEGUE_DIGIT(a), SEGUE_DIGIT(b), SEGUE_DIGIT(c), SEGUE_DIGIT(d))
// NOLINTBEGIN(modernize-macro-to-enum): these are pasted into a name.
#define SEGUE_HEX_0000 0
#define SEGUE_HEX_0001 1
#define SEGUE_HEX_0010 2
#define SEGUE_HEX_0011 3
#define SEGUE_HEX_0100 4
#define SEGUE_HEX_0101 5
#define SEGUE_HEX_0110 6
#define SEGUE_HEX_0111 7
#define SEGUE_HEX_1000 8
#define SEGUE_HEX_1001 9
#define SEGUE_HEX_1010 a
#define SEGUE_HEX_1011 b
#define SEGUE_HEX_1100 c
#define SEGUE_HEX_1101 d
#define SEGUE_HEX_1110 e
#define SEGUE_HEX_1111 f
// NOLINTEND(modernize-macro-to-enum)

// clang-format off
#define SEGUE_TARGET SEGUE_JOIN(                                                                    \
  SEGUE_JOIN(for_, SEGUE_HEX(__SSE3__, __SSSE3__, __SSE4_1__, __SSE4_2__),                          \
                   SEGUE_HEX(__SSE4A__, __POPCNT__, __LZCNT__, __MOVBE__),                          \
                   SEGUE_HEX(__AVX__, __AVX2__, __FMA__, __FMA4__),                                 \
                   SEGUE_HEX(__F16C__, __BMI__, __BMI2__, __GFNI__)),                               \
  SEGUE_JOIN(SEGUE_HEX(__AVX512F__, __AVX512VL__, __AVX512BW__, __AVX512DQ__),                      \
             SEGUE_HEX(__AVX512VBMI__, __AVX512VBMI2__, __AVX512VPOPCNTDQ__, __AVX512FP16__),       \
             SEGUE_HEX(__AVXVNNI__, __AVX512VNNI__, __AVX512BF16__, __APX_F__), , ),                \
  SEGUE_HEX(__ARM_FEATURE_ATOMICS, __ARM_FEATURE_SVE, __ARM_FEATURE_SVE2, 0),                       \
  SEGUE_HEX(SEGUE_FAST_MATH, SEGUE_MAY_REORDER_UNSEEN, SEGUE_UNDO_FLUSHING, 0), )
// clang-format on

#endif
