#include "profile/identify/paths.h"

#include <archive.h>
#include <archive_entry.h>
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/content.h"
#include "base/mishap.h"

enum {
	MAX_SOURCE_MIB = 512, // V8's longest string
	ZIP_BLOCK_SIZE = 1 << 16,
};

static bool has_drive(const char *path)
{
	return isalpha((unsigned char)path[0]) && path[1] == ':' &&
	       (path[2] == '/' || path[2] == '\\');
}

bool tml_path_is_absolute(const char *path)
{
	size_t scheme = strspn(path, "abcdefghijklmnopqrstuvwxyz-+");
	return *path == '/' || has_drive(path) ||
	       (scheme && tml_after_prefix(path + scheme, "://"));
}

static void drop_last_part(struct tml_buf *path)
{
	while (path->size && path->data[--path->size] != '/')
		continue;
}

/** Appends the parts of @p path, each after a slash. */
static void put_parts(struct tml_buf *out, const char *path)
{
	while (*path) {
		struct tml_text part = { path, strcspn(path, "/") };
		path += part.size + (path[part.size] == '/');
		// __virtual__/HASH/N/ stands for N times "../".
		const char *depth = tml_text_is(part, "__virtual__") ? strchr(path, '/') : NULL;
		if (depth && isdigit((unsigned char)depth[1])) {
			char *rest;
			for (unsigned long n = strtoul(depth + 1, &rest, 10); n && out->size; n--)
				drop_last_part(out);
			path = rest;
		} else if (tml_text_is(part, "..")) {
			drop_last_part(out);
		} else if (part.size && !tml_text_is(part, ".")) {
			tml_buf_putc(out, '/');
			tml_buf_put(out, part.data, part.size);
		}
	}
}

/** Resolves the longest start of @p path that exists. */
static char *follow_links(struct tml_arena *arena, char *path, size_t size)
{
	char real[PATH_MAX];
	for (char *end = path + size; end && end != path; end = memrchr(path, '/', end - path)) {
		char kept = *end;
		*end = '\0';
		errno = 0;
		bool exists = end - path < PATH_MAX && realpath(path, real);
		*end = kept;
		if (!exists && errno == ENOMEM)
			return NULL;
		if (exists)
			return tml_arena_printf(arena, "%s%s", real[1] || !kept ? real : "", end);
	}
	return tml_arena_strdup(arena, path);
}

char *tml_path_resolve(struct tml_arena *arena, const char *folder, const char *path)
{
	char working[PATH_MAX];
	if (tml_path_is_absolute(path))
		folder = "";
	else if (!folder)
		folder = getcwd(working, sizeof(working)) ? working : "/";
	if (*(*folder ? folder : path) != '/')
		return tml_arena_printf(arena, "%s%s%s", folder, *folder ? "/" : "", path);
	TML_AUTO(tml_buf_deinit) struct tml_buf plain = { 0 };
	put_parts(&plain, folder);
	put_parts(&plain, path);
	if (!plain.size)
		tml_buf_putc(&plain, '/');
	tml_buf_string(&plain);
	return plain.failed || !plain.data ? NULL : follow_links(arena, plain.data, plain.size);
}

void tml_url_unescape(char *url)
{
	char *out = url;
	for (const char *in = url; *in; out++) {
		bool is_escape = *in == '%' && isxdigit((unsigned char)in[1]) &&
				 isxdigit((unsigned char)in[2]) && (in[1] != '0' || in[2] != '0');
		*out = is_escape ? (char)strtol((char[]){ in[1], in[2], '\0' }, NULL, 16) : *in;
		in += is_escape ? 3 : 1;
	}
	*out = '\0';
}

char *tml_url_path(struct tml_arena *arena, const char *url)
{
	const char *rest = tml_after_prefix(url, "file://");
	if (rest && tml_after_prefix(rest, "localhost/"))
		rest += strlen("localhost");
	char *path = rest ? tml_arena_copy(arena, rest, strcspn(rest, "?#"))
			  : tml_arena_strdup(arena, url);
	if (!path)
		return NULL;
	if (rest) {
		tml_url_unescape(path);
		path += *path == '/' && has_drive(path + 1);
	}
	for (char *c = path; *path != '/' && (c = strchr(c, '\\'));)
		*c = '/';
	return path;
}

const char *tml_webpack_path(const char *url)
{
	const char *rest = tml_after_prefix(url, "webpack://");
	if (!rest)
		rest = tml_after_prefix(url, "webpack-internal:///");
	if (!rest || tml_after_prefix(rest, "../"))
		return rest;
	// A namespace is a package's name, which may have a scope.
	const char *slash = strchr(rest, '/');
	if (slash && *rest == '@' && strchr(slash + 1, '/'))
		slash = strchr(slash + 1, '/');
	return slash ? slash + 1 : rest;
}

/** Whether a --path-map applies to @p name, which is then mapped into @p buf. */
static bool map_path(const struct tml_locator *locator, const char *name, struct tml_buf *buf)
{
	buf->size = 0;
	tml_options_map_path(locator->options, tml_text_of(name), buf);
	return strcmp(tml_buf_string(buf), name) != 0;
}

char *tml_locate(const struct tml_locator *locator, struct tml_arena *arena, const char *folder,
		 const char *url)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf mapped = { 0 };
	char *path = tml_url_path(arena, url);
	if (!path)
		return NULL;
	const char *bundled = tml_webpack_path(url);
	if (map_path(locator, path, &mapped) || map_path(locator, url, &mapped)) {
		if (mapped.failed)
			return NULL;
		if (strstr(url, "://") && !tml_after_prefix(url, "file://"))
			mapped.data[strcspn(mapped.data, "?")] = '\0';
		path = tml_url_path(arena, mapped.data);
		folder = NULL;
	} else if (bundled) {
		path = tml_arena_copy(arena, bundled, strcspn(bundled, "?"));
		folder = locator->root;
	}
	return path ? tml_path_resolve(arena, folder, path) : NULL;
}

char *tml_path_folder(struct tml_arena *arena, const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? tml_arena_copy(arena, path, slash - path + (slash == path))
		     : tml_arena_strdup(arena, ".");
}

const char *tml_path_below(const char *path, const char *folder)
{
	const char *rest = tml_after_prefix(path, strcmp(folder, "/") == 0 ? "" : folder);
	return rest && *rest == '/' ? rest + 1 : NULL;
}

bool tml_path_is_installed(const char *path)
{
	const char *name = NULL;
	while ((path = strstr(path, TML_NODE_MODULES))) {
		name = path + strlen(TML_NODE_MODULES);
		path = name - 1;
	}
	return name && *name != '.';
}

bool tml_path_has_types(const char *path)
{
	return tml_has_suffix(path, ".ts") || tml_has_suffix(path, ".tsx") ||
	       tml_has_suffix(path, ".mts") || tml_has_suffix(path, ".cts");
}

char *tml_path_relative(struct tml_arena *arena, const char *folder, const char *path)
{
	const char *rest = tml_path_below(path, folder);
	if (rest)
		return tml_arena_printf(arena, "./%s", rest);
	if (*path != '/')
		return tml_arena_strdup(arena, path);
	size_t common = 0;
	for (size_t i = 0; folder[i] && folder[i] == path[i]; i++)
		common = folder[i] == '/' ? i : common;
	TML_AUTO(tml_buf_deinit) struct tml_buf relative = { 0 };
	for (const char *c = folder + common; (c = strchr(c, '/')); c++)
		tml_buf_puts(&relative, "../");
	tml_buf_puts(&relative, path + common + 1);
	return relative.failed ? NULL : tml_arena_strdup(arena, tml_buf_string(&relative));
}

static bool is_file(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/** If @p path leads into a zip file, returns the rest, and puts that file's path in @p zip. */
static const char *split_at_zip(const char *path, char zip[static PATH_MAX])
{
	const char *end = strstr(path, ".zip/");
	if (!end || (end += strlen(".zip")) - path >= PATH_MAX)
		return NULL;
	*(char *)mempcpy(zip, path, end - path) = '\0';
	return is_file(zip) ? end + 1 : NULL;
}

static void drop_archive(struct archive **archive)
{
	archive_read_free(*archive);
}

static struct tml_error *zip_error(struct archive *archive, const char *path)
{
	if (tml_errno_is_mishap(archive_errno(archive)))
		return tml_error_os(archive_errno(archive), "cannot read %s", path);
	const char *cause = archive_error_string(archive);
	return tml_error_new(TML_ERROR_DAMAGED, "%s: %s", path,
			     cause ? cause : "the zip file is damaged");
}

static struct tml_error *read_member(struct archive *archive, const char *path, struct tml_buf *buf)
{
	while (buf->size <= (size_t)MAX_SOURCE_MIB << 20) {
		char *room = tml_buf_reserve(buf, ZIP_BLOCK_SIZE);
		if (!room)
			return tml_error_nomem();
		ssize_t size = archive_read_data(archive, room, ZIP_BLOCK_SIZE);
		if (size < 0)
			return zip_error(archive, path);
		room[size] = '\0';
		if (!size)
			return NULL;
		buf->size += (size_t)size;
	}
	return tml_error_new(TML_ERROR_FORMAT, "%s: it exceeds the limit of %d MiB", path,
			     MAX_SOURCE_MIB);
}

struct tml_error *tml_load_source(const char *path, struct tml_buf *buf)
{
	char zip[PATH_MAX];
	errno = 0;
	const char *member = split_at_zip(path, zip);
	if (!member && tml_errno_is_mishap(errno))
		return tml_error_os(errno, "cannot read %s", zip);
	if (!member)
		return tml_content_load(path, MAX_SOURCE_MIB, buf);
	TML_AUTO(drop_archive) struct archive *archive = archive_read_new();
	if (!archive)
		return tml_error_nomem();
	archive_read_support_format_zip_seekable(archive);
	int status = archive_read_open_filename(archive, zip, ZIP_BLOCK_SIZE);
	while (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
		struct archive_entry *entry;
		status = archive_read_next_header(archive, &entry);
		const char *name = status == ARCHIVE_OK ? archive_entry_pathname(entry) : NULL;
		if (name && strcmp(name, member) == 0)
			return read_member(archive, path, buf);
	}
	return status == ARCHIVE_EOF ? tml_error_os(ENOENT, "%s", path) : zip_error(archive, path);
}

bool tml_source_exists(const char *path, struct tml_error **mishap)
{
	char zip[PATH_MAX];
	errno = 0;
	if (*path == '/' && (is_file(path) || split_at_zip(path, zip)))
		return true;
	if (tml_errno_is_mishap(errno))
		tml_keep_first(mishap, tml_error_os(errno, "cannot look for %s", path));
	return false;
}
