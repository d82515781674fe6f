# libFuzzer needs clang, so the parsers are compiled again with it, when a test first asks.
find_program(CLANG clang REQUIRED)
file(GLOB_RECURSE fuzz_sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/src/base/*.c ${PROJECT_SOURCE_DIR}/src/netlist/*.c
  ${PROJECT_SOURCE_DIR}/src/formats/*.c ${CMAKE_CURRENT_LIST_DIR}/*.c)
set(fuzz_flags -std=c17 -O1 -g -fopenmp -fsanitize=fuzzer,address,undefined
  -fno-sanitize-recover=all -D_GNU_SOURCE -DKL_MAX_NETS=100000
  "-DSOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"" -I${PROJECT_SOURCE_DIR}/src)

set(fuzz_objects "")
foreach(source ${fuzz_sources})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
  string(MAKE_C_IDENTIFIER ${name} name)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/fuzz/${name}.o)
  add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
    COMMAND ${CLANG} ${fuzz_flags} -MD -MF ${object}.d -c ${source} -o ${object})
  list(APPEND fuzz_objects ${object})
endforeach()
set(fuzzer ${CMAKE_CURRENT_BINARY_DIR}/fuzz/parsers)
add_custom_command(OUTPUT ${fuzzer} DEPENDS ${fuzz_objects} VERBATIM
  COMMAND ${CLANG} ${fuzz_flags} ${fuzz_objects} -lz -lm -o ${fuzzer})
add_custom_target(fuzzer DEPENDS ${fuzzer})

# Never built: it gives clang-tidy the flags for the target's source.
add_library(fuzz_for_lint OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/parsers.c)
target_link_libraries(fuzz_for_lint PRIVATE test_support)

add_test(NAME fuzz_build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target fuzzer)
set_tests_properties(fuzz_build PROPERTIES FIXTURES_SETUP fuzzer RUN_SERIAL ON)
foreach(suffix bench v blif aag lib)
  file(GLOB seeds CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/seeds/*.${suffix}
    ${PROJECT_SOURCE_DIR}/tests/data/*.${suffix})
  if(suffix STREQUAL aag)
    list(APPEND seeds ${CMAKE_CURRENT_LIST_DIR}/seeds/gates.aig)
  endif()
  list(JOIN seeds , seeds)
  add_test(NAME fuzz_${suffix} COMMAND ${fuzzer} -seed=1 -runs=1500 -timeout=60 -seed_inputs=${seeds})
  set_tests_properties(fuzz_${suffix} PROPERTIES FIXTURES_REQUIRED fuzzer ENVIRONMENT KEYLENS_FUZZ=${suffix})
endforeach()
