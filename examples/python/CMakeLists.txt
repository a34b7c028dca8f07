cmake_minimum_required(VERSION 3.25)
project(layers CXX)

if(NOT TARGET segue::segue)
  find_package(segue REQUIRED COMPONENTS python)
endif()
segue_add_python_module(layers layers.cpp)
