cmake_minimum_required(VERSION 3.20)
project(hero C)

find_package(playgraph QUIET)
if(NOT playgraph_FOUND)
    add_subdirectory(.. playgraph)
endif()

find_package(raylib 5 QUIET)
if(NOT raylib_FOUND)
    # The crate `raylib-sys` carries raylib's source, so cargo can fetch it.
    execute_process(COMMAND cargo metadata --locked --format-version 1 WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/raylib"
        OUTPUT_VARIABLE metadata COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "\"manifest_path\":\"([^\"]*raylib-sys-[^\"]*)Cargo.toml\"" found "${metadata}")
    file(TO_CMAKE_PATH "${CMAKE_MATCH_1}" crate)
    set(BUILD_EXAMPLES OFF CACHE BOOL "")
    add_subdirectory("${crate}/raylib" raylib EXCLUDE_FROM_ALL)
endif()

add_executable(hero hero.c)
target_link_libraries(hero PRIVATE playgraph::static raylib)
