# Headers that the build writes into generated/.

# Writes `#define TABLE(ROW) ROW(a) ROW(b) ...` with a row for each C file in `folder`.
function(keylens_table table folder header)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.c)
  set(rows "")
  foreach(file ${files})
    get_filename_component(name ${file} NAME_WE)
    string(APPEND rows " ROW(${name})")
  endforeach()
  file(CONFIGURE OUTPUT generated/${header} CONTENT "#define ${table}(ROW)${rows}\n")
endfunction()
keylens_table(KL_ATTACKS src/attacks/table attack_table.h)
keylens_table(KL_LOCKS src/locks/table lock_table.h)
keylens_table(KL_TRAINERS src/train/table trainer_table.h)
keylens_table(CLI_COMMANDS src/cli/commands command_table.h)

file(CONFIGURE OUTPUT generated/version.h CONTENT "#define KL_VERSION \"${PROJECT_VERSION}\"\n")

# The pages' style sheet, as an array's initialiser.
file(READ src/report/page.css style HEX)
string(REGEX REPLACE "(..)" "0x\\1," style "${style}")
file(CONFIGURE OUTPUT generated/page_style.inc CONTENT "${style}\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/report/page.css)
