# A user's project, in C or in C++, which knows arrayd only as installed.
cmake_minimum_required(VERSION 3.22)
project(job LANGUAGES ${LANGUAGE})

find_package(arrayd ${WANTED} REQUIRED)
add_executable(job job.c)
set_source_files_properties(job.c PROPERTIES LANGUAGE ${LANGUAGE})
target_link_libraries(job PRIVATE arrayd::arrayd)
