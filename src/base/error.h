/** Making errors. A message reads "FILE: PLACE: cause; remedy", with no full stop. */
#pragma once

#include <stdarg.h>
#include <tracemill/error.h>

#include "base/compiler.h"

/** Returns from the calling function if @p call yields an error. */
#define TML_TRY(call)                                 \
	do {                                          \
		struct tml_error *tml_tried = (call); \
		if (tml_unlikely(tml_tried))          \
			return tml_tried;             \
	} while (0)

/** Every constructor falls back on tml_error_nomem(), so none returns NULL. */
#define TML_NEW_ERROR __attribute__((returns_nonnull, warn_unused_result, cold))

/** Allocates nothing. */
TML_NEW_ERROR struct tml_error *tml_error_nomem(void);

TML_NEW_ERROR struct tml_error *tml_error_new(enum tml_error_code code, const char *format, ...)
	TML_PRINTF(2, 3);
TML_NEW_ERROR struct tml_error *tml_error_vnew(enum tml_error_code code, const char *format,
					       va_list args) TML_PRINTF(2, 0);

/** "PATH: byte OFFSET: ..." */
TML_NEW_ERROR struct tml_error *tml_error_at(enum tml_error_code code, const char *path,
					     uint64_t offset, const char *format, ...)
	TML_PRINTF(4, 5);
TML_NEW_ERROR struct tml_error *tml_error_vat(enum tml_error_code code, const char *path,
					      uint64_t offset, const char *format, va_list args)
	TML_PRINTF(4, 0);

/** "...: " and the text of @p errnum. */
TML_NEW_ERROR struct tml_error *tml_error_os(int errnum, const char *format, ...) TML_PRINTF(2, 3);

/** Consumes @p err, and returns it with the formatted text before its message. */
TML_NEW_ERROR struct tml_error *tml_error_prefix(struct tml_error *err, const char *format, ...)
	TML_PRINTF(2, 3);

/** Consumes @p err, and returns it with the formatted text after its message. */
TML_NEW_ERROR struct tml_error *tml_error_suffix(struct tml_error *err, const char *format, ...)
	TML_PRINTF(2, 3);

static inline void tml_error_drop(struct tml_error **err)
{
	tml_error_destroy(*err);
}
