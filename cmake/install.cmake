# `cmake --install`, and the Debian package. An installed tree can be moved: it holds no full path.
include(CMakePackageConfigHelpers)

install(TARGETS keylens)
install(TARGETS keylens_shared EXPORT keylens FILE_SET HEADERS)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/keylens)
install(EXPORT keylens NAMESPACE keylens:: FILE keylens-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(keylens-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/keylens-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH include_from_pkgconfig
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/keylens.pc.in keylens.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/keylens.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The program writes its own manual page and completion, from its option tables.
add_custom_command(OUTPUT keylens.1.gz keylens.bash DEPENDS keylens
  COMMAND keylens --manual >keylens.1
  COMMAND gzip -9nf keylens.1
  COMMAND keylens --completion >keylens.bash)
add_custom_target(manual ALL DEPENDS keylens.1.gz keylens.bash)
install(FILES ${PROJECT_BINARY_DIR}/keylens.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/keylens.bash RENAME keylens
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# The links stay off the PATH, where they could hide the real sld and lcmp.
set(drop_in_folder ${CMAKE_INSTALL_LIBEXECDIR}/keylens)
file(RELATIVE_PATH program_from_links
  ${CMAKE_INSTALL_FULL_LIBEXECDIR}/keylens ${CMAKE_INSTALL_FULL_BINDIR}/keylens)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
foreach(name sld lcmp)
  file(CREATE_LINK ${program_from_links} ${PROJECT_BINARY_DIR}/links/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/links/${name} DESTINATION ${drop_in_folder})
endforeach()

install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(FILES LICENSE RENAME copyright TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The keylens authors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "keylens attacks a locked or camouflaged netlist as an adversary would, and\njudges what it recovers. It also locks and hardens designs. The package holds\nthe program, the C library with its header, and the manual.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_DEPENDS berkeley-abc)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "yosys, bash-completion")
include(CPack)
