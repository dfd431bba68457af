# find_package(Cork) gives two targets: Cork::cork for cork.h, and Cork::trace for libcork-trace.
if(NOT TARGET Cork::cork)
  get_filename_component(_cork_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_cork_prefix "${_cork_folder}/../../.." ABSOLUTE)

  add_library(Cork::cork INTERFACE IMPORTED)
  add_library(Cork::trace SHARED IMPORTED)
  set_target_properties(Cork::cork Cork::trace PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_cork_prefix}/include")
  set_target_properties(Cork::trace PROPERTIES IMPORTED_LOCATION "${_cork_prefix}/lib/libcork-trace.so.1")

  unset(_cork_folder)
  unset(_cork_prefix)
endif()
