/**
 * The input is a file as it was saved: an archive, compressed, or in UTF-16. Random damage stops at
 * a header's checksum, so a second part lists the members of a sound tar file, one to a line: a
 * letter for the kind, the name, a space, and the content or the target of a link.
 */
#include <archive.h>
#include <archive_entry.h>

#include "base/content.h"
#include "fuzz/files.h"
#include "profile/identify/paths.h"

enum {
	MOST_STEPS = 100, // of progress, since an input may expand to gigabytes
	MOST_MEMBERS = 32,
	ENOUGH_BYTES = 1 << 18,
};

/** A header may ask for a dictionary of 4 GiB. That is free while untouched, but not under ASan. */
__attribute__((visibility("default"))) const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
	return "max_allocation_size_mb=128:allocator_may_return_null=1";
}

struct patience {
	atomic_bool is_over;
	int steps;
};

static void count_step(void *context, const char *task, uint64_t done, uint64_t total)
{
	(void)task, (void)done, (void)total;
	struct patience *patience = context;
	atomic_store(&patience->is_over, ++patience->steps > MOST_STEPS);
}

static void read_file(const struct tml_file *file, const struct tml_monitor *monitor)
{
	TML_AUTO(tml_content_close) struct tml_content content = TML_NO_CONTENT;
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_content_open(file, ENOUGH_BYTES, monitor, &content);
	TML_AUTO(tml_buf_deinit) struct tml_buf tail = { 0 };
	if (content.size && (!err || tml_error_code(err) == TML_ERROR_DAMAGED))
		require(!tml_content_append(&content, content.size - 1, 1, &tail));
}

/** Each member lies below its archive, is listed once, and is as long as it is said to be. */
static void read_files(const char *path)
{
	struct patience patience = { 0 };
	const struct tml_monitor monitor = { NULL, count_step, &patience.is_over, &patience };
	TML_AUTO(tml_input_drop) struct tml_input *input = NULL;
	TML_AUTO(tml_error_drop) struct tml_error *err = tml_input_open(&path, 1, &monitor, &input);
	for (size_t i = 0; !err && i < TML_MIN(input->file_count, (size_t)MOST_MEMBERS); i++) {
		const struct tml_file *file = &input->files[i];
		const char *below = tml_after_prefix(file->path, path);
		require(below && !strstr(below, "/.") && !strstr(below, "//"));
		require(tml_input_find(input, file->path) == file);
		read_file(file, &monitor);
	}
}

static void add_member(struct archive *tar, struct tml_text line)
{
	TML_AUTO_FREE char *text = strndup(line.data, line.size);
	if (!text || !*text)
		return;
	char kind = *text, *rest = text + 1, *name = strsep(&rest, " ");
	const char *more = rest ? rest : "";
	struct archive_entry *entry = archive_entry_new();
	archive_entry_set_pathname(entry, name);
	archive_entry_set_filetype(entry, kind == 's'	? AE_IFLNK
					  : kind == 'd' ? AE_IFDIR
							: AE_IFREG);
	if (kind == 's')
		archive_entry_set_symlink(entry, more);
	else if (kind == 'h')
		archive_entry_set_hardlink(entry, more);
	else
		archive_entry_set_size(entry, (int64_t)strlen(more));
	if (*name && archive_write_header(tar, entry) >= ARCHIVE_WARN)
		archive_write_data(tar, more, strlen(more));
	archive_entry_free(entry);
}

static struct path put_tar(struct tml_text lines)
{
	static char bytes[1 << 18];
	size_t size = 0;
	struct archive *tar = archive_write_new();
	archive_write_set_format_gnutar(tar);
	require(archive_write_open_memory(tar, bytes, sizeof(bytes), &size) == ARCHIVE_OK);
	for (size_t i = 0; lines.size && i < MOST_MEMBERS; i++)
		add_member(tar, take_until(&lines, "\n"));
	archive_write_free(tar);
	return put_file("a.tar", (struct tml_text){ bytes, size });
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tml_text rest = input_text(data, size), saved = take_part(&rest);
	read_files(put_file("a.zip", saved).text);
	TML_AUTO(tml_buf_deinit) struct tml_buf source = { 0 };
	if (saved.size && *saved.data == 'P') // as a zip file starts
		tml_error_destroy(tml_load_source(own_path("a.zip/a/b").text, &source));
	if (rest.size)
		read_files(put_tar(rest).text);
	return 0;
}
