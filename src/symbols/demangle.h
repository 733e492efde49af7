/** From the name of a symbol to the name of its function. */
#pragma once

#include "base/buf.h"

enum {
	TML_MAX_DEMANGLED_SIZE = 1 << 16
};

/**
 * Appends the name that people know @p symbol by. C++ has no parameters, Rust no hash, and no name
 * has a symbol version. A name that is not mangled, or that cannot be demangled, stays as it is.
 * @param joins_clones Also drop the mark of a compiler's part or copy of a function: ".cold".
 */
void tml_demangle(const char *symbol, bool joins_clones, struct tml_buf *buf);

static inline bool tml_is_mangled(const char *symbol)
{
	return tml_after_prefix(symbol, "_Z") || tml_after_prefix(symbol, "_R");
}
