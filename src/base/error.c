#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/mishap.h"

struct tml_error {
	enum tml_error_code code;
	char *message;
	bool is_mishap;
};

static const struct tml_error out_of_memory = { TML_ERROR_NOMEM, "out of memory", true };

struct tml_error *tml_error_nomem(void)
{
	return (struct tml_error *)&out_of_memory;
}

struct tml_error *tml_error_vnew(enum tml_error_code code, const char *format, va_list args)
{
	TML_AUTO_FREE struct tml_error *err = malloc(sizeof(*err));
	if (!err || vasprintf(&err->message, format, args) < 0)
		return tml_error_nomem();
	err->code = code;
	err->is_mishap = code == TML_ERROR_NOMEM;
	return TML_TAKE(err);
}

struct tml_error *tml_error_new(enum tml_error_code code, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *err = tml_error_vnew(code, format, args);
	va_end(args);
	return err;
}

struct tml_error *tml_error_vat(enum tml_error_code code, const char *path, uint64_t offset,
				const char *format, va_list args)
{
	return tml_error_prefix(tml_error_vnew(code, format, args), "%s: byte %" PRIu64 ": ", path,
				offset);
}

struct tml_error *tml_error_at(enum tml_error_code code, const char *path, uint64_t offset,
			       const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *err = tml_error_vat(code, path, offset, format, args);
	va_end(args);
	return err;
}

struct tml_error *tml_error_os(int errnum, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *err = tml_error_vnew(TML_ERROR_OS, format, args);
	va_end(args);
	if (err != &out_of_memory)
		err->is_mishap = tml_errno_is_mishap(errnum);
	char text[128];
	return tml_error_suffix(err, ": %s", strerror_r(errnum, text, sizeof(text)));
}

/** Consumes both errors, and returns their messages as one. */
static struct tml_error *join(struct tml_error *first, struct tml_error *second)
{
	struct tml_error *joined = tml_error_nomem();
	if (first != &out_of_memory && second != &out_of_memory)
		joined = tml_error_new(first->code, "%s%s", first->message, second->message);
	if (joined != &out_of_memory)
		joined->is_mishap = first->is_mishap || second->is_mishap;
	tml_error_destroy(first);
	tml_error_destroy(second);
	return joined;
}

struct tml_error *tml_error_prefix(struct tml_error *err, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *prefix = tml_error_vnew(err->code, format, args);
	va_end(args);
	return join(prefix, err);
}

struct tml_error *tml_error_suffix(struct tml_error *err, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *suffix = tml_error_vnew(err->code, format, args);
	va_end(args);
	return join(err, suffix);
}

bool tml_errno_is_mishap(int errnum)
{
	return errnum == ENOMEM || errnum == EMFILE || errnum == ENFILE || errnum == EIO ||
	       errnum == ENOSPC || errnum == EDQUOT;
}

bool tml_is_mishap(const struct tml_error *err)
{
	return err && err->is_mishap;
}

enum tml_error_code tml_error_code(const struct tml_error *err)
{
	return err->code;
}

const char *tml_error_message(const struct tml_error *err)
{
	return err->message;
}

void tml_error_destroy(struct tml_error *err)
{
	if (!err || err == &out_of_memory)
		return;
	free(err->message);
	free(err);
}
