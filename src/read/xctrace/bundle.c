// A .trace bundle is undocumented. All that we can do is to say how to export it.
#include <strings.h>
#include <sys/stat.h>

#include "base/shell.h"
#include "read/xctrace/reader.h"
#include "read/xctrace/table.h"

#define SUFFIX ".trace"

static bool has_bundle_name(const char *path, size_t size)
{
	size_t suffix_size = strlen(SUFFIX);
	return size > suffix_size &&
	       strncasecmp(path + size - suffix_size, SUFFIX, suffix_size) == 0;
}

/** How much of the path of @p file is that of a bundle, which is at least @p least; or 0. */
static size_t bundle_size(const struct tml_file *file, size_t least)
{
	size_t folder_size = tml_file_folder_size(file);
	for (size_t size = least; size < folder_size; size++) {
		if (file->path[size] == '/' && has_bundle_name(file->path, size))
			return size;
	}
	// One that was renamed, or archived without its folder, still has its template.
	return folder_size > least && strcmp(file->name, "form.template") == 0 ? folder_size - 1
									       : 0;
}

static void put_export(struct tml_buf *buf, const char *bundle, const char *rest)
{
	tml_buf_puts(buf, "xcrun xctrace export --input");
	tml_shell_put_path(buf, bundle);
	tml_buf_puts(buf, rest);
}

static struct tml_error *refuse(const char *path, struct tml_text bundle, const char *first_step)
{
	TML_AUTO_FREE char *name = strndup(bundle.data, bundle.size);
	if (!name)
		return tml_error_nomem();
	TML_AUTO(tml_buf_deinit) struct tml_buf commands = { 0 };
	put_export(&commands, name, " --toc --output toc.xml && ");
	put_export(&commands, name, " --output table.xml --xpath " TML_XCTRACE_XPATH);
	TML_TRY(tml_buf_check(&commands));
	return tml_error_new(
		TML_ERROR_FORMAT,
		"%s: only Instruments can read a .trace bundle; on a Mac, %srun: %s ; then give "
		"table.xml --toc toc.xml (the templates CPU Profiler and CPU Counters have the "
		"schemas cpu-profile and counters-profile instead)",
		path, first_step, tml_buf_string(&commands));
}

struct tml_error *tml_xctrace_refuse_bundle(const struct tml_input *input, size_t operand,
					    const char *path)
{
	struct stat status;
	bool is_stdin = strcmp(path, "-") == 0;
	bool is_folder = !is_stdin && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
	path = is_stdin ? TML_STDIN_NAME : path;
	size_t path_size = strlen(path);
	while (path_size && path[path_size - 1] == '/')
		path_size--;
	if (is_folder && has_bundle_name(path, path_size))
		return refuse(path, (struct tml_text){ path, path_size }, "");

	for (size_t i = 0; i < input->file_count; i++) {
		const struct tml_file *file = &input->files[i];
		size_t size = file->operand == operand ? bundle_size(file, path_size) : 0;
		if (!size)
			continue;
		if (is_folder)
			return refuse(path, (struct tml_text){ file->path, size }, "");
		if (size == path_size)
			return refuse(path, tml_text_of("run" SUFFIX),
				      "unpack it into a folder run" SUFFIX " and ");
		return refuse(path,
			      (struct tml_text){ file->path + path_size + 1, size - path_size - 1 },
			      "unpack it and ");
	}
	return NULL;
}
