# Writes OUTPUT, a source file that defines builtin_files() as the FILES in FOLDER.
set(arrays "")
set(entries "")
set(index 0)
foreach(path IN LISTS FILES)
    file(READ ${FOLDER}/${path} digits HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${digits}")
    string(APPEND arrays "constexpr char file_${index}[] = {${bytes}};\n")
    string(APPEND entries "    {\"${path}\", {file_${index}, sizeof file_${index}}},\n")
    math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include \"shared/catalogue/builtin.hpp\"
namespace sparkwire {
${arrays}constexpr BuiltinFile files[] = {
${entries}};
std::span<const BuiltinFile> builtin_files() { return files; }
}
")
