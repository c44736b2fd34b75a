# The font of the pictures goes into the library, so that an installed program needs no font file.

find_file(POINTCL_FONT DejaVuSans.ttf
  PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts share/fonts/dejavu share/fonts/TTF
                share/fonts/truetype fonts
  DOC "The TrueType font to embed for the text in pictures")
if(NOT EXISTS "${POINTCL_FONT}")
  message(FATAL_ERROR
    "No font for pictures at '${POINTCL_FONT}'. Install fonts-dejavu-core, or set POINTCL_FONT to a .ttf file.")
endif()

find_file(POINTCL_FONT_LICENSE NAMES copyright LICENSE
  PATH_SUFFIXES share/doc/fonts-dejavu-core share/licenses/dejavu-sans-fonts share/licenses/ttf-dejavu
  DOC "That font's licence, for the package")

# pointcl_embed_font(<source>) writes a C++ file that defines pointcl::survey::embedded_font.
function(pointcl_embed_font source)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${POINTCL_FONT}")
  file(READ "${POINTCL_FONT}" digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
namespace pointcl::survey {
extern const char embedded_font[] = "@escaped@";
}
]])
endfunction()
