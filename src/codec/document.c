#include "codec/document.h"

size_t tml_document_line(const struct tml_document *document, size_t offset)
{
	size_t line = 1;
	for (size_t i = 0; i < offset && i + 1 < document->text.size; i++)
		line += document->text.data[i] == '\n';
	return line;
}

struct tml_error *tml_document_verror(const struct tml_document *document, size_t offset,
				      enum tml_error_code code, const char *format, va_list args)
{
	return tml_error_prefix(tml_error_vnew(code, format, args),
				"%s: line %zu: ", document->path,
				tml_document_line(document, offset));
}

struct tml_error *tml_document_error(const struct tml_document *document, size_t offset,
				     enum tml_error_code code, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *err = tml_document_verror(document, offset, code, format, args);
	va_end(args);
	return err;
}
