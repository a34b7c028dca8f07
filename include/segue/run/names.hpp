#pragma once

#include <segue/ops/operand.hpp>
#include <string>
#include <string_view>

namespace segue::inline SEGUE_TARGET {

/// The name of the root operation, such as `segment_sum`.
template <detail::Operand E>
std::string op_name(const E& e) {
  return detail::to_node(e).name();
}

/// TensorFlow's name for the root operation, such as `SegmentSum`, or one in that style if it has none.
template <detail::Operand E>
std::string tensorflow_name(const E& e) {
  // clang-format off
  static constexpr std::string_view irregular[][2] = {
    {"add", "AddV2"}, {"arange", "Range"}, {"argmax", "ArgMax"}, {"argmin", "ArgMin"}, {"argsort", "ArgSort"},
    {"broadcast", "BroadcastTo"}, {"chain", "MulNoNan"}, {"clamp", "ClipByValue"}, {"concat", "ConcatV2"},
    {"divide", "Div"}, {"full", "Fill"}, {"gather", "GatherV2"}, {"gather_grad", "UnsortedSegmentSum"},
    {"histogram", "HistogramFixedWidth"}, {"isfinite", "IsFinite"}, {"isnan", "IsNan"}, {"logsumexp", "LogSumExp"},
    {"matmul", "MatMul"}, {"mod", "FloorMod"}, {"multiply", "Mul"}, {"negative", "Neg"}, {"norm", "EuclideanNorm"},
    {"ones", "Fill"}, {"permute", "Transpose"}, {"plan_ids", "RaggedRowIds"}, {"plan_order", "SegmentOrder"},
    {"random_normal", "StatelessRandomNormal"}, {"random_uniform", "StatelessRandomUniform"}, {"remainder", "Mod"},
    {"rowwise", "MapFn"}, {"rowwise_grad", "MapFn"}, {"searchsorted", "LowerBound"},
    {"segment_argmax", "SegmentArgMax"}, {"segment_argmin", "SegmentArgMin"}, {"segment_argsort", "SegmentArgSort"},
    {"segment_argtopk", "SegmentArgTopK"}, {"segment_logsumexp", "SegmentLogSumExp"},
    {"segment_matmul", "SegmentMatMul"}, {"select", "StridedSlice"}, {"stack", "Pack"}, {"subtract", "Sub"},
    {"tensor", "Const"}, {"variable", "Identity"}, {"vjp", "Gradients"}, {"where", "SelectV2"},
    {"with_vjp", "CustomGradient"}, {"zeros", "Fill"},
  };
  // clang-format on
  const std::string_view name = detail::to_node(e).name();
  for (const auto& [ours, theirs] : irregular) {
    if (ours == name) return std::string(theirs);
  }
  std::string camel;
  for (char before = '_'; const char letter : name) {
    if (letter != '_') camel += before == '_' ? static_cast<char>(letter - 'a' + 'A') : letter;
    before = letter;
  }
  return camel;
}

}  // namespace segue::inline SEGUE_TARGET
