# The folder of dependencies that segue had to get. Build trees may share it: each entry is made in a scratch folder
# under a lock and then renamed, so one that exists is complete.

include("${CMAKE_CURRENT_LIST_DIR}/DebianDownload.cmake")

block()
  cmake_path(GET PROJECT_BINARY_DIR PARENT_PATH parent)
  if(DEFINED ENV{SEGUE_DEPENDENCY_DIR})
    cmake_path(SET default NORMALIZE "$ENV{SEGUE_DEPENDENCY_DIR}")
    cmake_path(ABSOLUTE_PATH default BASE_DIRECTORY "${CMAKE_SOURCE_DIR}")
  elseif(parent STREQUAL "${PROJECT_SOURCE_DIR}/build")
    set(default "${parent}/_deps")
  else()
    set(default "${PROJECT_BINARY_DIR}/_deps")
  endif()
  set(SEGUE_DEPENDENCY_DIR "${default}" CACHE PATH "Where segue keeps the dependencies that it has to get")
endblock()

# Returns from the calling function if `entry` exists. Otherwise holds the lock and sets `scratch` to an empty folder.
macro(segue_begin_store_entry entry)
  if(EXISTS "${entry}")
    return()
  endif()
  file(LOCK "${SEGUE_DEPENDENCY_DIR}" DIRECTORY GUARD FUNCTION)
  if(EXISTS "${entry}")
    return()
  endif()
  set(scratch "${SEGUE_DEPENDENCY_DIR}/scratch")
  file(REMOVE_RECURSE "${scratch}")
  file(MAKE_DIRECTORY "${scratch}/entry")
endmacro()

macro(segue_end_store_entry entry)
  file(RENAME "${scratch}/entry" "${entry}")
  file(REMOVE_RECURSE "${scratch}")
endmacro()

# Downloads an archive and unpacks the members that match KEEP, less their first STRIP folders, into the store's entry
# `name`. The other arguments are those of segue_debian_download.
function(segue_unpack_dependency name folder_variable)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "FILE;STRIP" "KEEP")
  set(entry "${SEGUE_DEPENDENCY_DIR}/${name}")
  set(${folder_variable} "${entry}" PARENT_SCOPE)
  segue_begin_store_entry("${entry}")
  segue_debian_download(${name} "${scratch}" FILE ${arg_FILE} ${arg_UNPARSED_ARGUMENTS})
  if(arg_FILE MATCHES "\\.deb$")
    set(decompress dpkg-deb --fsys-tarfile)
  else()
    set(decompress gzip --decompress --stdout)
  endif()
  segue_run("unpack ${arg_FILE}"
    COMMAND ${decompress} ${arg_FILE}
    COMMAND tar -x -C entry --no-same-owner --strip-components=${arg_STRIP} --wildcards --no-wildcards-match-slash
            ${arg_KEEP}
    WORKING_DIRECTORY "${scratch}")
  segue_end_store_entry("${entry}")
endfunction()

# Builds and installs the CMake project in `source` with the given -D options. There is one build for each compiler,
# because a package records that compiler's flags, and it takes no flags from the build tree that asks first.
# A VARIANT names a build with other options.
function(segue_build_dependency source prefix_variable)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "VARIANT" "")
  string(REGEX MATCH "^[0-9]+" major "${CMAKE_CXX_COMPILER_VERSION}")
  string(JOIN - entry "${source}" ${arg_VARIANT} ${CMAKE_CXX_COMPILER_ID} ${major})
  set(${prefix_variable} "${entry}" PARENT_SCOPE)
  segue_begin_store_entry("${entry}")
  cmake_path(GET source FILENAME name)
  message(STATUS "segue: building ${name}")
  cmake_host_system_information(RESULT jobs QUERY NUMBER_OF_LOGICAL_CORES)
  if(jobs GREATER 8)
    set(jobs 8)
  endif()
  segue_run("configure ${name}"
    COMMAND "${CMAKE_COMMAND}" -S "${source}" -B "${scratch}/build" -G "${CMAKE_GENERATOR}"
            "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
            -DCMAKE_CXX_FLAGS= -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=20 -DCMAKE_CXX_EXTENSIONS=OFF
            -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_LIBDIR=lib ${arg_UNPARSED_ARGUMENTS})
  segue_run("build ${name}" COMMAND "${CMAKE_COMMAND}" --build "${scratch}/build" --config Release --parallel ${jobs})
  segue_run("install ${name}"
    COMMAND "${CMAKE_COMMAND}" -E env --unset=DESTDIR
            "${CMAKE_COMMAND}" --install "${scratch}/build" --config Release --prefix "${scratch}/entry")
  segue_end_store_entry("${entry}")
endfunction()
