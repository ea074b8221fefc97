# spillscope_shader(NAME SOURCE FILE TARGETS GPU... [VARIANTS NAME...])
#
# Builds NAME[.VARIANT].GPU.bin, and its JSON, for each combination. Each is a step of its own, whose depfile names
# the includes and the project file that it read.

find_program(SPILLSCOPE spillscope REQUIRED)

function(spillscope_shader name)
  cmake_parse_arguments(PARSE_ARGV 1 shader "" "SOURCE" "TARGETS;VARIANTS")
  cmake_path(ABSOLUTE_PATH shader_SOURCE OUTPUT_VARIABLE source)
  set(outputs "")
  foreach(gpu IN LISTS shader_TARGETS)
    if(NOT shader_VARIANTS)
      _spillscope_step("${name}.${gpu}.bin" --target "${gpu}")
    endif()
    foreach(variant IN LISTS shader_VARIANTS)
      _spillscope_step("${name}.${variant}.${gpu}.bin" --target "${gpu}" --variant "${variant}")
    endforeach()
  endforeach()
  add_custom_target("${name}" ALL DEPENDS ${outputs})
endfunction()

function(_spillscope_step file)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${file}")
  add_custom_command(
    OUTPUT "${output}" "${output}.json"
    COMMAND "${SPILLSCOPE}" build "${source}" ${ARGN} --jobs 1 -o "${output}" --depfile "${output}.d"
    DEPENDS "${source}" "${SPILLSCOPE}"
    DEPFILE "${output}.d"
    COMMENT "Compiling ${file}"
    VERBATIM)
  set(outputs ${outputs} "${output}" PARENT_SCOPE)
endfunction()
