# Writes OUTPUT, the C table that render/embedded.h declares, from the files in INPUTS (separated
# by "|"). Of a C file it takes only the leading comment.

string(REPLACE "|" ";" inputs "${INPUTS}")
set(arrays "")
set(rows "")
foreach(input ${inputs})
  file(READ "${input}" content)
  if(input MATCHES "\\.c$")
    string(FIND "${content}" " */" end)
    string(SUBSTRING "${content}" 0 ${end} content)
  endif()
  string(HEX "${content}" bytes)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  get_filename_component(name "${input}" NAME)
  string(MAKE_C_IDENTIFIER "text_of_${name}" identifier)
  string(APPEND arrays "static const unsigned char ${identifier}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${name}\", ${identifier}},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"render/embedded.h\"\n${arrays}"
  "const struct embedded embedded_files[] = {\n${rows}    {NULL, NULL}};\n")
