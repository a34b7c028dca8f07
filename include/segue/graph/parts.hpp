#pragma once

// A value that is put together from any number of parts. The gradient of a slice is one, so that the many slices of a
// stack of weights cost no more between them than the stack does.

#include <segue/graph/vertices.hpp>
#include <segue/ops/generators.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <int... Axes>
auto shape_of(const Step& step, std::integer_sequence<int, Axes...> /*axes*/) {
  return shape(step.extents[Axes]...);
}

/// Writes `source` to the whole of `to`. A host uses the loops that its blocks have anyway.
template <class AnyCall, class E>
void write_part(AnyCall& call, const E& source, const Index<max_rank>& extents, const Place& to) {
  constexpr Label label{"pad", "adds up the gradients of slices"};
  if constexpr (AnyCall::on_device) {
    run_map(call, label, assignment(source, leading<E::rank>(extents), target_at<E>(to)));
  } else {
    call.run_parts(label, Split::by_cost(extents[0], product(extents, 1)), [&](index_t first, index_t end) {
      const Place rows{static_cast<value_t<E>*>(to.data) + first * to.strides[0], to.strides};
      map_block(source, leading<E::rank>(block_extents(extents, end - first)), first, target_at<E>(rows));
    });
  }
}

template <class T, int Rank>
auto sum_at(const Place& a, const Place& b) {
  return mapped<T>(fn::Add{}, elements_at<T, Rank>(a), elements_at<T, Rank>(b));
}

template <class AnyCall, class T, int Rank, int Axis>
void add_up_parts(Call& call, const void* erased, void* to) {
  const auto& parts = *static_cast<const Parts*>(erased);
  auto& backend = static_cast<AnyCall&>(call);
  const Place whole{to, row_major_strides(parts.extents)};
  write_part(backend, Constant<T, Rank>{{}, static_cast<T>(parts.start)}, parts.extents, whole);
  for (const auto& [value, begin] : parts.list) {
    const Place there = part_of(whole, sizeof(T), Axis, begin, value.step->extents[Axis]);
    write_part(backend, sum_at<T, Rank>(there, value.step->stored()), value.step->extents, there);
  }
}

template <class T, int Rank, int Axis>
void add_up_parts_of_rows(const void* erased, const Index<max_rank>& extents, const RowBlock& block, const Place& to,
                          const BlockInputs& places) {
  const auto& parts = *static_cast<const Parts*>(erased);
  write_block(Constant<T, Rank>{{}, static_cast<T>(parts.start)}, extents, to);
  for (const BlockInputs::Input* input = places.inputs; const auto& [value, begin] : parts.list) {
    const Place there = part_of(to, sizeof(T), Axis, begin, value.step->extents[Axis]);
    write_block(sum_at<T, Rank>(there, *input++->place), block_extents(value.step->extents, block.count), there);
  }
}

template <class AnyCall, class T, int Rank, int Axis>
SEGUE_COLD Step& step_for_parts(Graph& graph, Call* /*call*/, const Owner& held) {
  const auto& parts = *static_cast<const Parts*>(held.get());
  Inputs inputs;
  for (const Parts::Part& part : parts.list) inputs.push_back({part.value.step, false});
  const Step::Value value{"pad", Extents(parts.extents).first(Rank), sizeof(T), std::ssize(parts.list)};
  if constexpr (Axis > 0 && !AnyCall::on_device) {
    if (product(parts.extents, 1) <= max_matrix_numbers)
      return graph.add(value, held, std::move(inputs), {.run_block = &add_up_parts_of_rows<T, Rank, Axis>});
  }
  return graph.add(value, held, std::move(inputs), {.run = &add_up_parts<AnyCall, T, Rank, Axis>});
}

template <class B, class G>
void add_upstream(const B& builder, VertexId vertex, const G& gradient);

template <class B, class T, int Rank, int Axis>
SEGUE_COLD void pull_back_parts(const void* recorder, const void* erased, const Vertex& total) {
  const auto whole = zeros<T>(shape_of(*total.step, std::make_integer_sequence<int, Rank>{}));
  const auto upstream = shared_node<read_between_steps<B>, B::Outer::all_tapes>(total, whole);
  for (const Parts::Part& part : static_cast<const Parts*>(erased)->list) {
    add_upstream(*static_cast<const B*>(recorder), part.value.id,
                 slice_node<Axis>(upstream, part.begin, part.value.step->extents[Axis]));
  }
}

template <class T, int Rank, int Axis, class B>
void record_parts([[maybe_unused]] const B& builder, [[maybe_unused]] VertexId vertex,
                  [[maybe_unused]] const Owner& parts) {
  if constexpr (B::all_tapes != 0) {
    builder.tape->record(vertex, false, parts, &pull_back_parts<B, T, Rank, Axis>);
    record_parts<T, Rank, Axis>(builder.outer(), vertex, parts);
  }
}

/// The vertex of the sum of some parts, which are placed along `Axis`.
template <class T, int Rank, int Axis, class B>
SEGUE_COLD Vertex vertex_for_parts(const B& builder, Parts parts) {
  const Owner held = Owner::of(std::move(parts));
  const Vertex vertex = builder.graph->enter(held, held, held, &step_for_parts<typename B::Backend, T, Rank, Axis>);
  record_parts<T, Rank, Axis>(builder, vertex.id, held);
  return vertex;
}

}  // namespace segue::detail::inline SEGUE_TARGET
