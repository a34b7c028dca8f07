#pragma once

// A formula as a Python function, and so as an operator of PyTorch or JAX. Build it with `segue_add_python_module`.

#include <segue/python/def.hpp>
#include <segue/segue.hpp>

#include <segue/ops/end_require.hpp>
