#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <locale.h>
#include <sys/stat.h>

#include "base/decompressor.h"
#include "base/file.h"
#include "base/listing.h"

struct member {
	const char *name;
	enum {
		REGULAR,
		FOLDER,
		FIFO,
		SYMLINK,
		HARD_LINK
	} kind;
	const char *text; // the content, or the link's target
};

#define MEMBERS(...) ((const struct member[]){ __VA_ARGS__, { 0 } })

static struct archive *begin_archive(const char *format, int filter)
{
	struct archive *archive = archive_write_new();
	assert_int_equal(archive_write_set_format_by_name(archive, format), ARCHIVE_OK);
	assert_int_equal(archive_write_add_filter(archive, filter), ARCHIVE_OK);
	if (strcmp(format, "zip") == 0) // so that its content can be found and spoilt
		archive_write_zip_set_compression_store(archive);
	assert_int_equal(archive_write_open_filename(archive, "a"), ARCHIVE_OK);
	return archive;
}

static struct archive_entry *new_entry(const char *name, mode_t type, int64_t size)
{
	struct archive_entry *entry = archive_entry_new();
	archive_entry_set_pathname(entry, name);
	archive_entry_set_mode(entry, type | 0644);
	archive_entry_set_size(entry, size);
	return entry;
}

static void put_entry(struct archive *archive, struct archive_entry *entry, const void *data,
		      size_t size)
{
	assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
	if (size)
		assert_int_equal(archive_write_data(archive, data, size), size);
	archive_entry_free(entry);
}

/** Makes the file "a". */
static void make_archive(const char *format, int filter, const struct member *member)
{
	static const mode_t types[] = { AE_IFREG, AE_IFDIR, AE_IFIFO, AE_IFLNK, AE_IFREG };
	struct archive *archive = begin_archive(format, filter);
	for (; member->name; member++) {
		size_t size = member->kind == REGULAR ? strlen(member->text) : 0;
		struct archive_entry *entry =
			new_entry(member->name, types[member->kind], (int64_t)size);
		if (member->kind == SYMLINK)
			archive_entry_set_symlink(entry, member->text);
		if (member->kind == HARD_LINK)
			archive_entry_set_hardlink(entry, member->text);
		put_entry(archive, entry, member->text, size);
	}
	assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
}

static void make_tar(const struct member *members)
{
	make_archive("gnutar", ARCHIVE_FILTER_NONE, members);
}

static const struct {
	const char *format;
	int filter;
} kinds[] = {
	{ "pax", ARCHIVE_FILTER_NONE },	  { "gnutar", ARCHIVE_FILTER_GZIP },
	{ "ustar", ARCHIVE_FILTER_XZ },	  { "ustar", ARCHIVE_FILTER_BZIP2 },
	{ "ustar", ARCHIVE_FILTER_ZSTD }, { "ustar", ARCHIVE_FILTER_LZ4 },
	{ "ustar", ARCHIVE_FILTER_LZIP }, { "ustar", ARCHIVE_FILTER_LZMA },
	{ "zip", ARCHIVE_FILTER_NONE },	  { "7zip", ARCHIVE_FILTER_NONE },
};

static void every_kind_is_known_by_content(void **state)
{
	(void)state;
	for (size_t i = 0; i < TML_COUNT(kinds); i++) {
		assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
		make_archive(kinds[i].format, kinds[i].filter,
			     MEMBERS({ "t", FOLDER, NULL }, { "t/z\xc3\xa9", REGULAR, "one" },
				     { "t/empty", REGULAR, "" }, { "t/link", SYMLINK, "../b" },
				     { "b", REGULAR, "two" }));
		setlocale(LC_CTYPE, "C");
		assert_listing(PATHS("a"), "a/b=two a/t/empty= a/t/link=two a/t/z\xc3\xa9=one ");
		assert_int_equal(count_entries("."), 1);
	}
}

static void names_are_normalised_and_the_last_wins(void **state)
{
	(void)state;
	make_tar(MEMBERS({ "./", FOLDER, NULL }, { "./t//b", REGULAR, "old" },
			 { "/rooted", REGULAR, "1" }, { "../above", REGULAR, "2" },
			 { "t/./b", REGULAR, "new" }, { "gone", REGULAR, "3" },
			 { "gone", FIFO, NULL }, { "t/._b", REGULAR, "4" },
			 { ".git/c", REGULAR, "5" }, { "__MACOSX/t/b", REGULAR, "6" }));
	assert_listing(PATHS("a"), "a/above=2 a/rooted=1 a/t/b=new ");
}

static void links_stay_inside(void **state)
{
	(void)state;
	write_file("b", "outside", 7);
	make_tar(MEMBERS({ "b", REGULAR, "old" }, { "hard", HARD_LINK, "./b" },
			 { "soft", SYMLINK, "b" }, { "b", REGULAR, "new" },
			 { "chain", SYMLINK, "folder/../c" }, { "folder", SYMLINK, ".t/u" },
			 { ".t/u", FOLDER, NULL }, { ".t/c", REGULAR, "deep" },
			 { "loop", SYMLINK, "loop/loop" }, { "above", SYMLINK, "../b" },
			 { "rooted", SYMLINK, "/b" }, { "broken", SYMLINK, "nothing" }));
#define LEFT_OUT(name) "(a/" name ": it links to no member of the archive; it is left out) "
	assert_listing(PATHS("a"), LEFT_OUT("loop") LEFT_OUT("above") LEFT_OUT("rooted") LEFT_OUT(
					   "broken") "a/b=new a/chain=deep a/hard=old a/soft=new ");
}

static void holes_read_as_zeros(void **state)
{
	(void)state;
	static const char content[30000] = { [10000] = 'x' };
	struct archive *archive = begin_archive("pax", ARCHIVE_FILTER_NONE);
	for (int i = 0; i < 2; i++) {
		struct archive_entry *entry = new_entry(i ? "c" : "b", AE_IFREG, sizeof(content));
		archive_entry_sparse_add_entry(entry, 9728, 512);
		put_entry(archive, entry, content, sizeof(content));
	}
	archive_write_free(archive);
	struct tml_input *input;
	assert_ok(open_paths(PATHS("a"), &quiet, &input));
	assert_int_equal(input->file_count, 2);
	for (size_t i = 0; i < 2; i++) {
		char got[sizeof(content)];
		assert_int_equal(input->files[i].size, sizeof(got));
		assert_ok(tml_file_read(&input->files[i], 0, got, sizeof(got)));
		assert_memory_equal(got, content, sizeof(got));
	}
	tml_input_close(input);
}

/** Its one member hardly compresses. */
static void make_noisy_archive(size_t kind, size_t size)
{
	TML_AUTO_FREE char *noise = calloc(size + 1, 1);
	for (uint64_t i = 0, seed = 1; i < size; i++)
		noise[i] = (char)(1 + random_below(&seed, 255));
	make_archive(kinds[kind].format, kinds[kind].filter, MEMBERS({ "b", REGULAR, noise }));
}

static void a_truncated_archive_says_so(void **state)
{
	(void)state;
	for (size_t i = 0; i < TML_COUNT(kinds); i++) {
		make_noisy_archive(i, 8000);
		for (off_t size = 7000; size > 0; size -= 3000) {
			assert_int_equal(truncate("a", size), 0);
			assert_refused("a", TML_ERROR_DAMAGED, "is truncated or corrupt");
		}
	}
	make_tar(MEMBERS({ "b", REGULAR, "1" }, { "c", REGULAR, "2" }));
	assert_int_equal(truncate("a", 1024), 0); // between the two
	assert_refused("a", TML_ERROR_DAMAGED, "no end mark");
}

static void a_bad_checksum_is_damage(void **state)
{
	(void)state;
	for (size_t i = 0; i < TML_COUNT(kinds); i++) {
		if (strcmp(kinds[i].format, "zip") != 0 && kinds[i].filter != ARCHIVE_FILTER_GZIP)
			continue;
		make_noisy_archive(i, 300000);
		int fd = open("a", O_WRONLY);
		assert_int_equal(pwrite(fd, "spoilt", 6, 200000), 6);
		close(fd);
		assert_refused("a", TML_ERROR_DAMAGED, "corrupt");
	}
}

static void a_huge_expansion_is_refused(void **state)
{
	(void)state;
	struct archive *archive = begin_archive("pax", ARCHIVE_FILTER_NONE);
	struct archive_entry *entry = new_entry("b", AE_IFREG, INT64_C(5) << 30);
	archive_entry_sparse_add_entry(entry, 0, 512);
	put_entry(archive, entry, "x", 1);
	archive_write_free(archive);
	assert_refused("a", TML_ERROR_FORMAT, "expands to over 4 GiB");
}

static void links_count_as_copies(void **state)
{
	(void)state;
	struct archive *archive = begin_archive("pax", ARCHIVE_FILTER_NONE);
	struct archive_entry *entry = new_entry("link", AE_IFLNK, 0);
	archive_entry_set_symlink(entry, "b");
	put_entry(archive, entry, NULL, 0);
	entry = new_entry("b", AE_IFREG, INT64_C(3) << 30);
	archive_entry_sparse_add_entry(entry, 0, 512);
	put_entry(archive, entry, "x", 1);
	archive_write_free(archive);
	assert_refused("a", TML_ERROR_FORMAT, "expands to over 4 GiB");
}

static void a_member_expands_by_the_size_of_its_archive(void **state)
{
	(void)state;
	make_tar(MEMBERS({ "b", REGULAR, "one" }));
	struct stat status;
	assert_int_equal(stat("a", &status), 0);
	struct tml_input *input;
	assert_ok(open_paths(PATHS("a"), &quiet, &input));
	assert_int_equal(tml_file_origin_size(input->files), status.st_size);
	tml_input_close(input);
}

static void a_layer_is_bounded_though_the_next_gives_nothing(void **state)
{
	(void)state;
	static const char skippable[8 + (1 << 20)] = "\x50\x2a\x4d\x18\0\0\x10"; // a frame of zstd
	struct archive *archive = begin_archive("raw", ARCHIVE_FILTER_ZSTD);
	put_entry(archive, new_entry("b", AE_IFREG, 0), skippable, sizeof(skippable));
	archive_write_free(archive);
	TML_AUTO(tml_close) int fd = open("a", O_RDONLY);
	TML_AUTO(tml_decompressor_deinit)
	struct tml_decompressor in = { "a",	fd,
				       0,	(uint64_t)lseek(fd, 0, SEEK_END),
				       1 << 20, .monitor = &quiet };
	assert_error(tml_decompressor_open(&in), TML_ERROR_FORMAT, "a: it expands to over");
}

static void other_files_are_listed_as_they_are(void **state)
{
	(void)state;
	static const char zeros[2000];
	write_file("a", "", 0);
	assert_listing(PATHS("a"), "a= ");
	write_file("a", zeros, sizeof(zeros));
	assert_listing(PATHS("a"), "a=");
	make_archive("raw", ARCHIVE_FILTER_GZIP, MEMBERS({ "b", REGULAR, "a profile" }));
	assert_listing(PATHS("a"), "a=\x1f\x8b\x08");
	make_tar(MEMBERS({ "name", REGULAR, "found in a folder" }));
	assert_listing(PATHS("."), "./a=name");
}

static void archives_keep_apart_and_stamp_their_members(void **state)
{
	(void)state;
	make_tar(MEMBERS({ "b", REGULAR, "one" }));
	uint64_t stamp = first_stamp("a");
	assert_int_equal(first_stamp("a"), stamp);
	assert_int_equal(rename("a", "z"), 0);
	make_tar(MEMBERS({ "b", REGULAR, "two" }));
	assert_int_not_equal(first_stamp("a"), stamp);
	assert_listing(PATHS("z", "a", "z"), "a/b=two z/b=one ");
}

static void count_completions(void *count, const char *task, uint64_t done, uint64_t total)
{
	assert_string_equal(task, "unpacking");
	assert_true(done <= total && !*(int *)count);
	*(int *)count += done == total;
}

static void unpacking_reports_progress_and_can_be_cancelled(void **state)
{
	(void)state;
	make_tar(MEMBERS({ "b", REGULAR, "one" }));
	int count = 0;
	struct tml_monitor monitor = { .progress = count_completions, .context = &count };
	struct tml_input *input;
	assert_ok(open_paths(PATHS("a"), &monitor, &input));
	tml_input_close(input);
	assert_int_equal(count, 1);
	atomic_bool cancel = true;
	monitor.cancel = &cancel;
	assert_error(open_paths(PATHS("a"), &monitor, &input), TML_ERROR_CANCELLED, "cancelled");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		test_in_folder(every_kind_is_known_by_content),
		test_in_folder(names_are_normalised_and_the_last_wins),
		test_in_folder(links_stay_inside),
		test_in_folder(holes_read_as_zeros),
		test_in_folder(a_truncated_archive_says_so),
		test_in_folder(a_bad_checksum_is_damage),
		test_in_folder(a_huge_expansion_is_refused),
		test_in_folder(links_count_as_copies),
		test_in_folder(a_member_expands_by_the_size_of_its_archive),
		test_in_folder(a_layer_is_bounded_though_the_next_gives_nothing),
		test_in_folder(other_files_are_listed_as_they_are),
		test_in_folder(archives_keep_apart_and_stamp_their_members),
		test_in_folder(unpacking_reports_progress_and_can_be_cancelled),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
