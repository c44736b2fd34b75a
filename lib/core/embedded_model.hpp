#pragma once

// The bytes of POINTCL_MODEL_FILE, which pointcl_embed_model names for the source file that includes this.
// The assembler takes the file in, so that no program has to find it.
asm(R"(
    .pushsection .rodata
pointcl_embedded_begin:
    .incbin ")" POINTCL_MODEL_FILE R"("
pointcl_embedded_end:
    .popsection
)");

extern "C" [[gnu::visibility("hidden")]] const char pointcl_embedded_begin[];
extern "C" [[gnu::visibility("hidden")]] const char pointcl_embedded_end[];
