# Builds each models/NAME.safetensors into the library, so that the program needs no path to them.
file(GLOB model_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/*.safetensors)
set(model_data "")
set(model_rows "")
foreach(file ${model_files})
  get_filename_component(name ${file} NAME_WLE)
  string(MAKE_C_IDENTIFIER "kl_model_${name}" symbol)
  string(APPEND model_data
    "__asm__(\".pushsection .rodata\\n${symbol}: .incbin \\\"${file}\\\"\\n\"\n"
    "        \"${symbol}_end: .popsection\");\n"
    "extern const unsigned char ${symbol}[] HIDDEN, ${symbol}_end[] HIDDEN;\n")
  string(APPEND model_rows "    {\"${name}\", ${symbol}, ${symbol}_end},\n")
endforeach()

set(model_source ${PROJECT_BINARY_DIR}/generated/shipped_models.c)
file(CONFIGURE OUTPUT ${model_source} @ONLY CONTENT [[
#include "learn/shipped.h"
#define HIDDEN __attribute__((visibility("hidden")))
@model_data@
const kl_shipped_model kl_shipped_models[] = {
@model_rows@    {NULL, NULL, NULL},
};
]])
set_source_files_properties(${model_source} PROPERTIES OBJECT_DEPENDS "${model_files}")
target_sources(libkeylens PRIVATE ${model_source})
