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

include(fuzz/fuzz.cmake)
