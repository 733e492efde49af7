// A report names its project's folder by the way from its own, so that the two can move together.
#include <errno.h>
#include <unistd.h>

#include "export/oak/report.h"

/** Appends the components of @p path to the absolute path in @p buf, in which the root is "". */
static void follow(struct tml_buf *buf, const char *path)
{
	while (*(path += strspn(path, "/"))) {
		struct tml_text part = { path, strcspn(path, "/") };
		path += part.size;
		if (tml_text_is(part, "..")) {
			while (buf->size && buf->data[--buf->size] != '/')
				continue;
		} else if (!tml_text_is(part, ".")) {
			tml_buf_putc(buf, '/');
			tml_buf_put(buf, part.data, part.size);
		}
	}
}

/** Makes @p folder absolute, with a slash at its end. Links are resolved if it exists. */
static struct tml_error *resolve(const char *folder, struct tml_buf *ret)
{
	TML_AUTO_FREE char *real = realpath(folder, NULL);
	if (!real && folder[0] != '/') {
		TML_AUTO_FREE char *working = getcwd(NULL, 0);
		if (!working)
			return tml_error_os(errno, "cannot find the working folder");
		follow(ret, working);
	}
	follow(ret, real ? real : folder);
	tml_buf_putc(ret, '/');
	return tml_buf_check(ret);
}

struct tml_error *tml_oak_put_relative_path(struct tml_buf *buf, const char *file,
					    const char *folder)
{
	const char *slash = strrchr(file, '/');
	TML_AUTO_FREE char *start = slash ? strndup(file, (size_t)(slash + 1 - file)) : strdup(".");
	if (!start)
		return tml_error_nomem();
	TML_AUTO(tml_buf_deinit) struct tml_buf from = { 0 }, to = { 0 };
	TML_TRY(resolve(start, &from));
	TML_TRY(resolve(folder, &to));

	size_t common = 0; // up to and with a slash
	for (size_t i = 0; i < from.size && i < to.size && from.data[i] == to.data[i]; i++)
		common = from.data[i] == '/' ? i + 1 : common;
	if (common == from.size)
		tml_buf_puts(buf, "./");
	for (size_t i = common; i < from.size; i++)
		tml_buf_puts(buf, from.data[i] == '/' ? "../" : "");
	tml_buf_put(buf, to.data + common, to.size - common);
	// Oaklean's paths end in no slash, but for "./".
	buf->size -= !buf->failed && (common != from.size || common != to.size);
	return tml_buf_check(buf);
}
