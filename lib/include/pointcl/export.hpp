#pragma once

/// Marks what the shared libraries export; every other symbol is hidden.
#define POINTCL_API __attribute__((visibility("default")))
