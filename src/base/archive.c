#include "base/archive.h"

#include <archive_entry.h>
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <unistd.h>

#include "base/decompressor.h"
#include "base/file.h"
#include "base/members.h"
#include "base/units.h"

enum {
	MAX_MEMBERS = 1000000,
	MAX_NAMES_MIB = 128,
};

#define UNPACK_IT "unpack it yourself, and give the folder"

struct unpacker {
	struct tml_decompressor in;
	struct archive *reader;
	uint64_t scratch_limit;
	struct tml_archive_sink *sink;
	struct tml_members members;
	size_t names_size;
	locale_t utf8, callers_locale;
};

static void unpacker_deinit(struct unpacker *u)
{
	archive_read_free(u->reader);
	tml_decompressor_deinit(&u->in);
	tml_members_deinit(&u->members);
	if (u->utf8) {
		uselocale(u->callers_locale);
		freelocale(u->utf8);
	}
}

static struct tml_error *damaged(const struct unpacker *u, const char *cause)
{
	return tml_error_new(TML_ERROR_DAMAGED,
			     "%s: the archive is truncated or corrupt (%s); copy it again",
			     u->in.path, cause ? cause : "it cannot be decoded");
}

static struct tml_error *reader_failed(struct unpacker *u)
{
	return u->in.error ? TML_TAKE(u->in.error) : damaged(u, archive_error_string(u->reader));
}

static struct tml_error *report(const struct unpacker *u, uint64_t done)
{
	return tml_progress(u->in.monitor, "unpacking", done, u->in.size);
}

static struct tml_error *report_position(const struct unpacker *u)
{
	return report(u, TML_MIN(u->in.position, u->in.size - 1));
}

/** Checks that the member being unpacked may be @p size bytes long. */
static struct tml_error *check_size(const struct unpacker *u, uint64_t size)
{
	return size <= u->scratch_limit - u->sink->size ? NULL : tml_expands_too_far(u->in.path);
}

static struct tml_error *write_block(const struct unpacker *u, uint64_t offset, const void *data,
				     size_t size)
{
	struct tml_error *err = lseek(u->sink->fd, (off_t)(u->sink->size + offset), SEEK_SET) < 0
					? tml_error_os(errno, "cannot write " TML_SCRATCH_NAME)
					: tml_write_all(u->sink->fd, TML_SCRATCH_NAME, data, size);
	return err ? tml_error_suffix(err, "; set TMPDIR to a folder with room for %s", u->in.path)
		   : NULL;
}

/** Appends the member's bytes to the scratch file, where a sparse member's holes stay holes. */
static struct tml_error *copy_data(struct unpacker *u, struct archive_entry *entry,
				   struct tml_archive_member *ret)
{
	uint64_t size = (uint64_t)archive_entry_size(entry), written = 0;
	TML_TRY(check_size(u, size));
	for (;;) {
		const void *data;
		size_t block_size;
		la_int64_t offset;
		int status = archive_read_data_block(u->reader, &data, &block_size, &offset);
		if (status == ARCHIVE_EOF)
			break;
		if (status != ARCHIVE_OK || offset < 0)
			return reader_failed(u);
		TML_TRY(check_size(u, (uint64_t)offset + block_size));
		TML_TRY(write_block(u, (uint64_t)offset, data, block_size));
		if (block_size)
			written = TML_MAX(written, (uint64_t)offset + block_size);
		TML_TRY(report_position(u));
	}
	if (written < size) // it ends in a hole
		TML_TRY(write_block(u, size - 1, "", 1));
	*ret = (struct tml_archive_member){ TML_MEMBER_FILE, u->sink->size, TML_MAX(size, written),
					    NULL };
	u->sink->size += ret->size;
	return NULL;
}

static struct tml_error *check_name(struct unpacker *u, const char *name)
{
	size_t size = name ? strlen(name) : 0;
	if (size >= PATH_MAX)
		return damaged(u, "a member's name is too long");
	u->names_size += size;
	if (u->names_size <= (size_t)MAX_NAMES_MIB << 20)
		return NULL;
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: the archive has over %d MiB of names; " UNPACK_IT, u->in.path,
			     MAX_NAMES_MIB);
}

static struct tml_error *follow_link(struct unpacker *u, const char *name, const char *target,
				     struct tml_archive_member *ret)
{
	TML_TRY(tml_members_resolve(&u->members, target, ret));
	if (ret->kind == TML_MEMBER_MISSING)
		tml_warn(u->in.monitor,
			 "%s/%s: it links to no member of the archive; it is left out", u->in.path,
			 name);
	return NULL;
}

static struct tml_error *unpack_member(struct unpacker *u, struct archive_entry *entry)
{
	const char *name = archive_entry_pathname(entry);
	const char *original = archive_entry_hardlink(entry);
	const char *target = archive_entry_symlink(entry);
	if (!name)
		return damaged(u, "a member's name is unreadable");
	TML_TRY(check_name(u, name));
	TML_TRY(check_name(u, original ? original : target));
	if (archive_entry_is_encrypted(entry))
		return tml_error_new(TML_ERROR_FORMAT, "%s: the archive is encrypted; " UNPACK_IT,
				     u->in.path);
	struct tml_archive_member member = { .kind = TML_MEMBER_OTHER };
	if (original)
		TML_TRY(follow_link(u, name, original, &member));
	else if (target)
		member =
			(struct tml_archive_member){ .kind = TML_MEMBER_SYMLINK, .target = target };
	else if (archive_entry_filetype(entry) == AE_IFREG)
		TML_TRY(copy_data(u, entry, &member));
	return tml_members_add(&u->members, name, member);
}

/** libarchive accepts a tar file that is cut between two members, which would lose the rest. */
static bool lacks_end_mark(struct archive *archive)
{
	return (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
	       archive_filter_bytes(archive, 0) == archive_read_header_position(archive);
}

static struct tml_error *unpack_members(struct unpacker *u, size_t *ret_count)
{
	for (*ret_count = 0; *ret_count <= MAX_MEMBERS; ++*ret_count) {
		struct archive_entry *entry;
		int status = archive_read_next_header(u->reader, &entry);
		if (status == ARCHIVE_EOF && !u->in.error)
			return lacks_end_mark(u->reader) ? damaged(u, "it has no end mark") : NULL;
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			return reader_failed(u);
		TML_TRY(report_position(u));
		TML_TRY(unpack_member(u, entry));
	}
	return tml_error_new(TML_ERROR_FORMAT, "%s: the archive has over %s members; " UNPACK_IT,
			     u->in.path, tml_count_label(MAX_MEMBERS).text);
}

static bool is_hidden(const char *name)
{
	return *name == '.' || strstr(name, "/.") || tml_after_prefix(name, "__MACOSX/") ||
	       strstr(name, "/__MACOSX/");
}

static struct tml_error *list_members(struct unpacker *u)
{
	uint64_t total = 0; // in which each link counts, as it will be read like a copy
	for (uint32_t id = 1; id <= u->members.list.count; id++) {
		const char *name = tml_intern_text(&u->members.names, id).data;
		struct tml_archive_member member = u->members.list.data[id - 1];
		if (is_hidden(name))
			continue;
		TML_TRY(report_position(u));
		if (member.kind == TML_MEMBER_SYMLINK)
			TML_TRY(follow_link(u, name, name, &member));
		if (member.kind != TML_MEMBER_FILE)
			continue;
		total += member.size;
		if (total > u->in.limit)
			return tml_expands_too_far(u->in.path);
		TML_TRY(u->sink->add(u->sink->context, name, member.offset, member.size));
	}
	return NULL;
}

static struct tml_error *read_to_checksum(struct unpacker *u)
{
	for (bool goes_on = u->in.layer_count; goes_on;) {
		struct tml_text rest;
		TML_TRY(tml_decompressor_read(&u->in, &rest));
		TML_TRY(report_position(u));
		goes_on = rest.size;
	}
	return NULL;
}

static struct tml_error *open_reader(struct unpacker *u, bool *ret_is_known)
{
	TML_TRY(tml_decompressor_open(&u->in));
	u->reader = archive_read_new();
	if (!u->reader)
		return tml_error_nomem();
	// Not "all": that takes some text files for archives.
	archive_read_support_format_7zip(u->reader);
	archive_read_support_format_tar(u->reader);
	archive_read_support_format_zip(u->reader);
	*ret_is_known = tml_decompressor_feed(&u->in, u->reader) == ARCHIVE_OK;
	// Damage this early is left for the reader of a compressed file to tell.
	if (u->in.error && tml_error_code(u->in.error) != TML_ERROR_DAMAGED)
		return TML_TAKE(u->in.error);
	if (*ret_is_known || archive_errno(u->reader) == EILSEQ) // of no format that it knows
		return NULL;
	return reader_failed(u);
}

struct tml_error *tml_archive_unpack(int fd, const char *path, uint64_t size,
				     const struct tml_monitor *monitor,
				     struct tml_archive_sink *sink, bool *ret_is_archive)
{
	TML_AUTO(unpacker_deinit)
	struct unpacker u = {
		.in = { path, fd, 0, size, tml_expansion_limit(size), .monitor = monitor },
		.scratch_limit = sink->size + tml_expansion_limit(size),
		.sink = sink,
	};
	*ret_is_archive = false;
	bool is_known = false;
	TML_TRY(open_reader(&u, &is_known));
	if (!is_known)
		return NULL;
	// libarchive converts names to the thread's locale, and drops those that do not fit it.
	u.utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	u.callers_locale = uselocale(u.utf8);
	if (sink->fd < 0)
		TML_TRY(tml_scratch_open(&sink->fd));
	size_t count;
	TML_TRY(unpack_members(&u, &count));
	if (!count) // any file that starts with zeros passes for an empty tar file
		return NULL;
	*ret_is_archive = true;
	TML_TRY(read_to_checksum(&u));
	TML_TRY(list_members(&u));
	return report(&u, size);
}
