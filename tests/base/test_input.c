#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/listing.h"
#include "base/workers.h"

/** A path that ends in a slash is a folder. A file holds its own name. */
static void make(const char *const *paths)
{
	for (; *paths; paths++) {
		if (tml_has_suffix(*paths, "/"))
			assert_int_equal(mkdir(*paths, 0755), 0);
		else
			write_file(*paths, basename(*paths), strlen(basename(*paths)));
	}
}

static void make_link(const char *path, const char *target)
{
	assert_int_equal(symlink(target, path), 0);
}

static void a_folders_files_are_neighbours(void **state)
{
	(void)state;
	make(PATHS("t/", "t/z", "t/a", "t/m/", "t/m/b", "t/m-2/", "t/m-2/c", "t/.hidden", "t/.git/",
		   "t/.git/d", "t/empty/"));
	assert_int_equal(mkfifo("t/fifo", 0600), 0);
	assert_listing(PATHS("t"), "t/a=a t/z=z t/m-2/c=c t/m/b=b ");
	assert_listing(PATHS("t/m/"), "t/m/b=b ");
	assert_listing(PATHS("t/.git"), "t/.git/d=d ");
	assert_listing(PATHS("t/empty"), "");
}

static void links_are_followed_once(void **state)
{
	(void)state;
	make(PATHS("t/", "t/run/", "t/run/a", "other/", "other/b", "beside"));
	make_link("t/latest", "run");
	make_link("t/more", "../other");
	make_link("t/run/c", "../../other/b");
	make_link("t/run/loop", "..");
	make_link("t/up", "..");
	make_link("t/broken", "nothing");
	assert_listing(PATHS("t"),
		       "(cannot open t/broken: No such file or directory; it is left out) "
		       "t/more/b=b t/run/a=a t/run/c=b ");
}

static void overlapping_paths_list_a_file_once(void **state)
{
	(void)state;
	make(PATHS("t/", "t/a", "t/.b", "t/u/", "t/u/c", "t/u/metadata"));
	assert_listing(PATHS("./t/a", "t/u/", "t", "t/u/..", "t/.b"),
		       "t/.b=.b t/a=a t/u/c=c t/u/metadata=metadata ");
	assert_listing(PATHS("t/a", "t/a"), "t/a=a ");
}

static void metadata_stands_for_its_folder(void **state)
{
	(void)state;
	make(PATHS("t/", "t/a", "t/metadata"));
	assert_listing(PATHS("t/metadata"), "t/a=a t/metadata=metadata ");
	assert_int_equal(chdir("t"), 0);
	assert_listing(PATHS("metadata"), "./a=a ./metadata=metadata ");
}

static uint64_t location_of(const char *const *paths)
{
	struct tml_input *input;
	assert_ok(open_paths(paths, &quiet, &input));
	uint64_t location = input->location;
	tml_input_close(input);
	return location;
}

static void the_location_ignores_spelling(void **state)
{
	(void)state;
	make(PATHS("t/", "t/metadata", "u/"));
	make_link("link", "t");
	assert_int_equal(location_of(PATHS("t", "u")),
			 location_of(PATHS("./u/", "link/metadata", "t/../u")));
	assert_int_not_equal(location_of(PATHS("t")), location_of(PATHS("u")));
	assert_int_not_equal(location_of(PATHS("u")), location_of(PATHS("t", "u")));
}

static void the_stamp_follows_the_file(void **state)
{
	(void)state;
	make(PATHS("a"));
	uint64_t stamp = first_stamp("a");
	assert_int_equal(first_stamp("."), stamp);
	const struct timespec long_ago[] = { { 1, 0 }, { 1, 0 } };
	assert_int_equal(utimensat(AT_FDCWD, "a", long_ago, 0), 0);
	assert_int_not_equal(first_stamp("a"), stamp);
}

static void bad_operands_are_refused(void **state)
{
	(void)state;
	assert_refused("nothing", TML_ERROR_OS, "cannot open nothing: No such file or directory; ");
	assert_int_equal(mkfifo("fifo", 0600), 0);
	assert_refused("fifo", TML_ERROR_FORMAT, "fifo: nothing came through it");
	TML_AUTO(tml_buf_deinit) struct tml_buf path = { 0 };
	for (int depth = 0; depth <= 65; depth++) {
		tml_buf_puts(&path, "d/");
		make(PATHS(tml_buf_string(&path)));
	}
	assert_listing(PATHS("d/d"), "");
	assert_refused("d", TML_ERROR_FORMAT, "over 64 deep");
	struct tml_input *input;
	atomic_bool cancel = true;
	struct tml_monitor cancelled = { .cancel = &cancel };
	assert_error(open_paths(PATHS("d/d"), &cancelled, &input), TML_ERROR_CANCELLED,
		     "cancelled");
}

static void an_unreadable_subfolder_is_a_warning(void **state)
{
	(void)state;
	make(PATHS("t/", "t/a", "t/locked/"));
	assert_int_equal(chmod(".", 0755) || chmod("t/locked", 0), 0);
	uid_t user = geteuid();
	if (user == 0 && seteuid(65534) < 0) // root reads anything
		skip();
	assert_listing(PATHS("t"),
		       "(cannot open t/locked: Permission denied; it is left out) t/a=a ");
	assert_refused("t/locked", TML_ERROR_OS, "Permission denied; ask its owner");
	assert_int_equal(seteuid(user) || chmod("t/locked", 0700), 0);
}

static void a_file_that_shrinks_or_goes_is_an_error(void **state)
{
	(void)state;
	make(PATHS("going", "shrinking"));
	struct tml_input *input;
	assert_ok(open_paths(PATHS("."), &quiet, &input));
	assert_int_equal(unlink("going") || truncate("shrinking", 3), 0);
	char bytes[4];
	assert_error(tml_file_read(&input->files[0], 0, bytes, 4), TML_ERROR_OS, "./going");
	assert_error(tml_file_read(&input->files[1], 1, bytes, 4), TML_ERROR_DAMAGED,
		     "./shrinking: byte 3: the file shrank");
	tml_input_close(input);
}

struct reading {
	struct tml_input *input;
	atomic_size_t right_count;
};

static void *read_all(void *arg)
{
	struct reading *reading = arg;
	for (size_t i = 0; i < reading->input->file_count; i++) {
		const struct tml_file *file = &reading->input->files[i];
		char name[8] = "";
		TML_AUTO(tml_error_drop)
		struct tml_error *err = tml_file_read(file, 0, name, file->size);
		reading->right_count += !err && strcmp(name, file->name) == 0;
	}
	return NULL;
}

static void threads_read_more_files_than_may_be_open(void **state)
{
	(void)state;
	enum {
		FILE_COUNT = 300
	};
	for (int i = 0; i < FILE_COUNT; i++) {
		char name[16];
		snprintf(name, sizeof(name), "%d", i);
		make(PATHS(name));
	}
	struct rlimit limit;
	assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 64, limit.rlim_max }), 0);
	int open_count = count_entries("/proc/self/fd");
	struct reading reading = { 0 };
	assert_ok(open_paths(PATHS("."), &quiet, &reading.input));
	struct tml_workers workers = { 0 };
	tml_workers_start(&workers, 3, read_all, &reading);
	size_t thread_count = workers.threads.count + 1;
	read_all(&reading);
	tml_workers_join(&workers);
	tml_input_close(reading.input);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
	assert_int_equal(reading.right_count, thread_count * FILE_COUNT);
	assert_int_equal(count_entries("/proc/self/fd"), open_count);
}

static void a_scratch_file_has_no_name(void **state)
{
	(void)state;
	TML_AUTO(tml_close) int fd = -1;
	assert_ok(tml_scratch_open(&fd));
	assert_ok(tml_write_all(fd, TML_SCRATCH_NAME, "abcd", 4));
	char bytes[3] = "";
	assert_ok(tml_read_at(fd, TML_SCRATCH_NAME, 1, bytes, 2));
	assert_string_equal(bytes, "bc");
	assert_int_equal(count_entries("."), 0);
	setenv("TMPDIR", "nothing", 1);
	assert_error(tml_scratch_open(&fd), TML_ERROR_OS, "set TMPDIR");
}

int main(void)
{
	umask(022);
	const struct CMUnitTest tests[] = {
		test_in_folder(a_folders_files_are_neighbours),
		test_in_folder(links_are_followed_once),
		test_in_folder(overlapping_paths_list_a_file_once),
		test_in_folder(metadata_stands_for_its_folder),
		test_in_folder(the_location_ignores_spelling),
		test_in_folder(the_stamp_follows_the_file),
		test_in_folder(bad_operands_are_refused),
		test_in_folder(an_unreadable_subfolder_is_a_warning),
		test_in_folder(a_file_that_shrinks_or_goes_is_an_error),
		test_in_folder(threads_read_more_files_than_may_be_open),
		test_in_folder(a_scratch_file_has_no_name),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
