# Writes the programs in the list `sources` into the one file `merged`, for checks that spend most of their time on the
# headers that all share. Include it, or run it with cmake -P.
# Each program goes into a namespace of its own, after its headers, whose guards then keep them out of it.

set(includes)
set(bodies)
foreach(source IN LISTS sources)
  file(STRINGS "${source}" lines REGEX "^#include")
  list(APPEND includes ${lines})
  cmake_path(GET source STEM name)
  string(APPEND bodies "namespace ${name}_program {\n#include \"${source}\"\n}\n")
endforeach()
list(REMOVE_DUPLICATES includes)
list(JOIN includes "\n" includes)
file(WRITE "${merged}" "${includes}\n${bodies}")
