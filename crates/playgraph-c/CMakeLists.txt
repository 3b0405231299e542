# Builds playgraph with cargo. Install it, or add this folder to your project, and link playgraph::shared or playgraph::static.
cmake_minimum_required(VERSION 3.20)
project(playgraph VERSION 0.1.1 LANGUAGES C)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(PLAYGRAPH_FEATURES "sources,fbx,threads" CACHE STRING "The crate's features; bundles,threads makes a smaller library")
set(PLAYGRAPH_LIBRARY_DIR "" CACHE PATH "A folder with libraries that cargo has already built, as for another platform")

if(MSVC)
    set(PLAYGRAPH_STATIC playgraph_c.lib)
    set(PLAYGRAPH_IMPORT playgraph_c.dll.lib)
else()
    set(PLAYGRAPH_STATIC libplaygraph_c.a)
    set(PLAYGRAPH_IMPORT libplaygraph_c.dll.a)
endif()
# What Rust's standard library needs, as `rustc --print native-static-libs` lists it.
if(WIN32)
    set(PLAYGRAPH_SHARED playgraph_c.dll)
    set(PLAYGRAPH_SYSTEM_LIBS kernel32 ntdll userenv ws2_32 dbghelp)
    set(PLAYGRAPH_SHARED_DESTINATION ${CMAKE_INSTALL_BINDIR})
else()
    set(PLAYGRAPH_SHARED libplaygraph_c${CMAKE_SHARED_LIBRARY_SUFFIX})
    set(PLAYGRAPH_SYSTEM_LIBS m ${CMAKE_DL_LIBS})
    set(PLAYGRAPH_SHARED_DESTINATION ${CMAKE_INSTALL_LIBDIR})
    if(NOT ANDROID)
        list(APPEND PLAYGRAPH_SYSTEM_LIBS pthread)
    endif()
endif()

set(built "${PLAYGRAPH_LIBRARY_DIR}")
if(NOT built)
    find_program(CARGO cargo REQUIRED)
    get_filename_component(target "${PROJECT_SOURCE_DIR}/../../target" ABSOLUTE)
    set(built "${target}/release")
    add_custom_target(playgraph_cargo ALL
        COMMAND "${CARGO}" build --release --locked --package playgraph-c --target-dir "${target}"
            --no-default-features --features "${PLAYGRAPH_FEATURES}"
        BYPRODUCTS "${built}/${PLAYGRAPH_STATIC}" "${built}/${PLAYGRAPH_SHARED}"
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" USES_TERMINAL VERBATIM)
endif()

include(cmake/playgraphTargets.cmake)
playgraph_targets("${PROJECT_SOURCE_DIR}/include" "${built}/${PLAYGRAPH_STATIC}" "${built}/${PLAYGRAPH_SHARED}"
    "${built}/${PLAYGRAPH_IMPORT}" "${PLAYGRAPH_SYSTEM_LIBS}")
if(TARGET playgraph_cargo)
    add_dependencies(playgraph::static playgraph_cargo)
    add_dependencies(playgraph::shared playgraph_cargo)
endif()

set(package "${CMAKE_INSTALL_LIBDIR}/cmake/playgraph")
configure_package_config_file(cmake/playgraphConfig.cmake.in playgraphConfig.cmake INSTALL_DESTINATION "${package}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR PLAYGRAPH_SHARED_DESTINATION)
write_basic_package_version_file(playgraphConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
# The paths in it are from its own folder, so that the installed tree can be moved.
file(RELATIVE_PATH PC_TO_INCLUDE "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN PLAYGRAPH_SYSTEM_LIBS " -l" PC_SYSTEM_LIBS)
configure_file(cmake/playgraph.pc.in playgraph.pc @ONLY)

install(FILES include/playgraph.h TYPE INCLUDE)
install(FILES "${built}/${PLAYGRAPH_STATIC}" TYPE LIB)
install(PROGRAMS "${built}/${PLAYGRAPH_SHARED}" DESTINATION "${PLAYGRAPH_SHARED_DESTINATION}")
if(WIN32)
    install(FILES "${built}/${PLAYGRAPH_IMPORT}" TYPE LIB)
endif()
install(FILES "${PROJECT_BINARY_DIR}/playgraph.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES cmake/playgraphTargets.cmake "${PROJECT_BINARY_DIR}/playgraphConfig.cmake"
    "${PROJECT_BINARY_DIR}/playgraphConfigVersion.cmake" DESTINATION "${package}")
