/** A text that is being parsed. Parsers keep byte offsets; lines are counted only for messages. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct tml_document {
	const char *path;
	struct tml_text text;
};

/** The line that holds the byte at @p offset, counted from 1. The end is on the last line. */
size_t tml_document_line(const struct tml_document *document, size_t offset);

/** "PATH: line N: ..." */
TML_NEW_ERROR struct tml_error *tml_document_error(const struct tml_document *document,
						   size_t offset, enum tml_error_code code,
						   const char *format, ...) TML_PRINTF(4, 5);
TML_NEW_ERROR struct tml_error *tml_document_verror(const struct tml_document *document,
						    size_t offset, enum tml_error_code code,
						    const char *format, va_list args)
	TML_PRINTF(4, 0);
