# A script: writes OUTPUT, a C++ file that holds the viewer in FOLDER. Its modules become one script, since a
# page that is a single file can import nothing.

file(GLOB modules ${FOLDER}/*.js)
list(FILTER modules EXCLUDE REGEX "/(main|[^/]*\\.config)\\.js$")
set(script "")
foreach(path IN LISTS modules ITEMS ${FOLDER}/main.js)
  file(READ ${path} text)
  string(APPEND script "\n${text}")
endforeach()
string(REGEX REPLACE "\nimport [^\n]*" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")

file(GLOB sheets ${FOLDER}/*.css)
set(style "")
foreach(path IN LISTS sheets)
  file(READ ${path} text)
  string(APPEND style "${text}")
endforeach()

file(READ ${FOLDER}/index.html frame)
file(WRITE ${OUTPUT} "#include \"survey/page/viewer_files.hpp\"
const pointcl::survey::ViewerFiles pointcl::survey::viewer_files{
R\"viewer(${frame})viewer\", R\"viewer(${style})viewer\", R\"viewer(${script})viewer\"};
")
