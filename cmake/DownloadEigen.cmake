# Unpacks Eigen into the store's entry `name`. This runs with cmake -P, so that a failure does not stop the configuring
# of a project that has no use for Eigen.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/DependencyStore.cmake")

segue_unpack_dependency(${name} folder
  APT download libeigen3-dev/trixie
  SHA256 123ff96e6929713b852f58a53727379149fc4a2b682bd04605e784f6620ac08e
  OTHERWISE "conda install -c conda-forge eigen  (or: brew install eigen, spack install eigen)"
  FILE libeigen3-dev_3.4.0-5_all.deb STRIP 2 KEEP ./usr/include/eigen3/Eigen ./usr/share/doc/*/copyright)
