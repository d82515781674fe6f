cmake_minimum_required(VERSION 3.25)
project(keylens VERSION 0.2.0 LANGUAGES C CXX
  DESCRIPTION "Tells whether a locked or camouflaged netlist holds")
include(GNUInstallDirs)

option(KEYLENS_CHECKED "Assertions, ASan, UBSan and warnings as errors" OFF)
option(KEYLENS_RACES "ThreadSanitizer, which needs clang and its OpenMP library" OFF)
option(KEYLENS_TESTS "Build the tests" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE AND NOT KEYLENS_CHECKED AND NOT KEYLENS_RACES)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wvla
  -Wformat=2 -Wundef -Wno-psabi
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
  -ffp-contract=fast -fno-math-errno)
if(KEYLENS_CHECKED)
  add_compile_options(-O1 -g -Werror -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
elseif(KEYLENS_RACES)
  add_compile_options(-O1 -g1 -fsanitize=thread -Wno-pass-failed)
  add_link_options(-fsanitize=thread)
endif()

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
find_package(PNG REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(MD REQUIRED IMPORTED_TARGET libmd)
find_library(CADICAL cadical REQUIRED)
find_library(DNNL dnnl REQUIRED)

include(cmake/generated.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.c)
file(GLOB_RECURSE api_sources CONFIGURE_DEPENDS src/api/*.c)
list(REMOVE_ITEM library_sources ${cli_sources} ${api_sources})

# Compiled once, for the program, the shared library and the tests. It is not installed.
add_library(libkeylens STATIC ${library_sources})
set_target_properties(libkeylens PROPERTIES OUTPUT_NAME keylens POSITION_INDEPENDENT_CODE ON)
target_compile_options(libkeylens PRIVATE -fno-semantic-interposition)
target_include_directories(libkeylens PUBLIC src ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(libkeylens PUBLIC
  OpenMP::OpenMP_C PkgConfig::JANSSON PkgConfig::MD PNG::PNG SQLite::SQLite3 ZLIB::ZLIB
  ${DNNL} ${CADICAL} m)
include(cmake/models.cmake)

add_library(keylens_shared SHARED ${api_sources})
target_sources(keylens_shared PUBLIC FILE_SET HEADERS BASE_DIRS include
  FILES include/keylens/keylens.h)
set_target_properties(keylens_shared PROPERTIES OUTPUT_NAME keylens EXPORT_NAME keylens
  VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/keylens.map)
target_link_options(keylens_shared PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/keylens.map)
target_link_libraries(keylens_shared PRIVATE libkeylens)

add_executable(keylens ${cli_sources})
target_link_libraries(keylens PRIVATE libkeylens)

include(cmake/install.cmake)

file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.c)
add_custom_target(benchmarks)
foreach(source ${benchmarks})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  if(name STREQUAL breadth) # it measures the public API
    target_link_libraries(bench_${name} PRIVATE keylens_shared)
  else()
    target_link_libraries(bench_${name} PRIVATE libkeylens)
  endif()
  add_dependencies(benchmarks bench_${name})
endforeach()

if(KEYLENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
