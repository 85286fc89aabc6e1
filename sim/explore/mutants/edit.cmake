# cmake -DBUG=name -DENGINE=folder -DOUTPUT=file -P edit.cmake
cmake_minimum_required(VERSION 3.25)

function(plant name file old new)
  if(NOT name STREQUAL BUG)
    return()
  endif()
  file(READ "${ENGINE}/${file}" source)
  string(REGEX REPLACE "([][().*+?^$|\\])" "\\\\\\1" pattern "${old}")
  string(REGEX REPLACE "[ \n]+" "[ \n]+" pattern "${pattern}")
  string(REGEX REPLACE "${pattern}" "${new}" edited "${source}")
  if(edited STREQUAL source)
    message(FATAL_ERROR "engine/${file} no longer has the text that the bug ${name} replaces: ${old}")
  endif()
  file(WRITE "${OUTPUT}" "${edited}")
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/bugs.cmake")
