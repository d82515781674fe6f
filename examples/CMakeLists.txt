# Builds audit.c against an installed keylens.
cmake_minimum_required(VERSION 3.25)
project(audit C)
find_package(keylens REQUIRED)
add_executable(audit audit.c)
target_link_libraries(audit PRIVATE keylens::keylens)
