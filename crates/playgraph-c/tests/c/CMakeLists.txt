# Builds the tests against an installed playgraph. `.ci/c` runs them.
cmake_minimum_required(VERSION 3.20)
project(tests C CXX)
find_package(playgraph 0.1 REQUIRED)
find_package(Threads REQUIRED)
set(CMAKE_C_STANDARD 99)
add_compile_options(-Wall -Wextra -Wpedantic -Werror -g)

add_executable(calls main.c handles.c structs.c playing.c drawing.c editing.c jobs.c threads.c)
target_link_libraries(calls PRIVATE playgraph::shared Threads::Threads m)

# It is also C++, so that the header is tried as that.
add_executable(recorded recorded.c)
set_source_files_properties(recorded.c PROPERTIES LANGUAGE CXX)
target_link_libraries(recorded PRIVATE playgraph::static)
