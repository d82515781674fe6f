pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(ABC NAMES berkeley-abc abc yosys-abc REQUIRED)
if(DEFINED ENV{KEYLENS_SHARED})
  set(shared $ENV{KEYLENS_SHARED})
else()
  set(shared ${PROJECT_SOURCE_DIR}/../shared)
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC libkeylens PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC
  ABC_PROGRAM="${ABC}" KEYLENS_PROGRAM="${PROJECT_BINARY_DIR}/keylens"
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" SHARED_DIR="${shared}")

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
  # Tests run side by side, so idle threads must sleep rather than spin.
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT OMP_WAIT_POLICY=passive)
endforeach()

# These two see the library as its users do.
target_link_libraries(test_api PRIVATE keylens_shared)
add_dependencies(test_install keylens_shared manual)
get_directory_property(link_flags LINK_OPTIONS)
target_compile_definitions(test_install PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}"
  LIB_DIR="${CMAKE_INSTALL_LIBDIR}" LINK_FLAGS="${link_flags}")

foreach(kind signals disks)
  add_test(NAME endings_${kind}
    COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/endings.py $<TARGET_FILE:keylens> ${kind})
  set_tests_properties(endings_${kind} PROPERTIES TIMEOUT 300 ENVIRONMENT OMP_WAIT_POLICY=passive)
endforeach()

# Never built: it gives clang-tidy the flags for the example, which test_install builds.
add_library(example_for_lint OBJECT EXCLUDE_FROM_ALL ../examples/audit.c)
target_link_libraries(example_for_lint PRIVATE keylens_shared)

include(fuzz/fuzz.cmake)
