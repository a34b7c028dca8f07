#pragma once

// Tables and graphs spread over MPI ranks. Link `segue::mpi`. Every call is collective.

#include <segue/mpi/bincount.hpp>
#include <segue/mpi/gather.hpp>
#include <segue/mpi/segment.hpp>
#include <segue/mpi/sum.hpp>
#include <segue/segue.hpp>

#include <segue/ops/end_require.hpp>
