# A script: writes OUTPUT, a C++ file that holds every .cl file below FOLDER.

file(GLOB_RECURSE paths RELATIVE ${FOLDER} ${FOLDER}/*.cl)
set(rows "")
foreach(path IN LISTS paths)
  file(READ ${FOLDER}/${path} text)
  string(APPEND rows "{\"${path}\", R\"kernel(${text})kernel\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"runtime/kernel_source.hpp\"
std::span<const pointcl::KernelFile> pointcl::kernel_files() {
static constexpr KernelFile files[] = {
${rows}};
return files;
}
")
