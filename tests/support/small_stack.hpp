#pragma once

#include <pthread.h>

#include <catch2/catch_test_macros.hpp>
#include <cstddef>

namespace support {

template <class Action>
void on_stack_of_128_kb(Action action) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{128} * 1024);
  // A frame must not reach past the guard.
  pthread_attr_setguardsize(&attributes, std::size_t{1} << 20U);
  const auto run = [](void* erased) -> void* { return (*static_cast<Action*>(erased))(), nullptr; };
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, run, &action) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace support
