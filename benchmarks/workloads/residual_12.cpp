#include "workloads/residual_calls.hpp"

using namespace bench;

int main(int argc, char** argv) { return serve_segue(argc, argv, {{"residual_12", &residual_calls<12>}}); }
