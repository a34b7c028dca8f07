// One Adagrad step on three embedding tables, which touches only the rows that the batch names.
#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>

#include "worker/segue_side.hpp"

using namespace bench;

namespace {

constexpr float learning_rate = 0.05F;
constexpr float initial_squares = 0.1F;

class Feature {
 public:
  Feature(const Problem& problem, const std::string& name)
      : table_(load<float, 2>(problem, name + "_table")),
        squares_(sg::eval(initial_squares * sg::ones<float>(table_.shape()))),
        indices_(load<std::int32_t, 1>(problem, name + "_indices")),
        bags_(sg::segments(load<std::int32_t, 1>(problem, name + "_ids"), problem.size)) {}

  auto pooled() const { return sg::sparse_segment_sum(sg::variable<"table">(table_), indices_, bags_); }

  // `upstream` is the loss's gradient by `pooled()`. Returns the table, which has changed in place.
  template <class Upstream>
  auto learn(const Upstream& upstream) const {
    const auto [rows, gradient] = sg::sparse_vjp<"table">(pooled(), upstream);
    sg::scatter_add(squares_, rows, sg::square(gradient));
    sg::scatter_add(table_, rows, -learning_rate * gradient / sg::sqrt(sg::gather(squares_, rows)));
    return table_;
  }

 private:
  template <class T, std::size_t Rank>
  using Loaded = decltype(load<T, Rank>({}, {}));

  Loaded<float, 2> table_;
  Loaded<float, 2> squares_;
  Loaded<std::int32_t, 1> indices_;
  sg::Segments<Space::memory_space> bags_;
};

Calls recommender_step(const Problem& problem) {
  const Feature user(problem, "user");
  const Feature item(problem, "item");
  const Feature tag(problem, "tag");
  const auto ratings = load<float, 1>(problem, "ratings");
  return {{"plan", timed([=] {
             const auto u = sg::variable<"u">(sg::eval(user.pooled()));
             const auto i = sg::variable<"i">(sg::eval(item.pooled()));
             const auto t = sg::variable<"t">(sg::eval(tag.pooled()));
             const auto loss = 0.5F * sg::sum(sg::square(sg::mean<1>(u * (i + t)) - ratings));
             const auto [to_user, to_item, to_tag] = sg::eval(sg::vjp<"u", "i", "t">(loss, 1.0F));
             return std::tuple{user.learn(to_user), item.learn(to_item), tag.learn(to_tag)};
           })}};
}

}  // namespace

int main(int argc, char** argv) { return serve_segue(argc, argv, {{"recommender_step", &recommender_step}}); }
