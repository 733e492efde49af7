#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "history/cache.h"
#include "history/script.h"
#include "support/folder.h"

#define FILE_PATH "cache/0000000000000abc.tmlh"

static void init_small(struct script *script)
{
	script_init(script, 500);
	script_add_random(script, 1, 40, 5);
}

/** Large enough to be written in several parts. */
static void init_large(struct script *script)
{
	script_init(script, 1);
	script_add_random(script, 2, 10000, 8);
}

static struct stat status_of(const char *path)
{
	struct stat status;
	assert_int_equal(stat(path, &status), 0);
	return status;
}

static void flip_bit(off_t offset)
{
	int fd = open(FILE_PATH, O_RDWR);
	uint8_t byte = 0;
	assert_int_equal(pread(fd, &byte, 1, offset), 1);
	byte ^= 1 << offset % 8;
	assert_int_equal(pwrite(fd, &byte, 1, offset), 1);
	close(fd);
}

static void assert_warned(const struct script *script, const char *words)
{
	assert_int_equal(script->warning_count, 1);
	if (!strstr(script->last_warning, words))
		fail_msg("\"%s\" should say \"%s\"", script->last_warning, words);
}

static void it_is_built_once_for_each_identity(void **state)
{
	(void)state;
	TML_AUTO(script_deinit) struct script script;
	init_small(&script);
	assert_ok(script_check_all(&script));
	assert_ok(script_check_all(&script));
	assert_int_equal(script.build_count, 1);
	script.spec.identity++;
	script.changes.count--;
	assert_ok(script_check_all(&script));
	assert_int_equal(script.build_count, 2);
	assert_int_equal(script.warning_count, 0);
	assert_int_equal(count_entries("cache"), 1);
	assert_int_equal(status_of("cache").st_mode & 0077, 0);
	assert_int_equal(status_of(FILE_PATH).st_mode & 0077, 0);
}

static void the_folder_follows_the_environment(void **state)
{
	TML_AUTO(script_deinit) struct script script;
	init_small(&script);
	script.spec.cache_dir = NULL;
	unsetenv("HOME");
	setenv("XDG_CACHE_HOME", "relative", 1);
	assert_ok(script_check_all(&script));
	assert_warned(&script, "no cache folder");
	setenv("HOME", *state, 1);
	script.spec.no_cache = true;
	assert_ok(script_check_all(&script));
	assert_int_equal(count_entries("."), 0);
	script.spec.no_cache = false;
	assert_ok(script_check_all(&script));
	assert_int_equal(count_entries(".cache/tracemill"), 1);
	setenv("XDG_CACHE_HOME", *state, 1);
	assert_ok(script_check_all(&script));
	assert_int_equal(count_entries("tracemill"), 1);
}

static void any_flipped_bit_or_cut_means_one_rebuild(void **state)
{
	(void)state;
	TML_AUTO(script_deinit) struct script script;
	init_small(&script);
	assert_ok(script_check_all(&script));
	off_t size = status_of(FILE_PATH).st_size;
	for (off_t offset = 0; offset < size; offset++) {
		script.build_count = 0;
		flip_bit(offset);
		assert_ok(script_check_all(&script));
		assert_int_equal(script.build_count, 1);
		assert_int_equal(truncate(FILE_PATH, offset), 0);
		assert_ok(script_check_all(&script));
		assert_int_equal(script.build_count, 2);
	}
}

/** It empties the file after the query has given the intervals of a few keys. */
static bool damage_at_key_4(void *context, uint64_t key)
{
	if (context && key == 4)
		assert_int_equal(truncate(FILE_PATH, 0), 0);
	return true;
}

static struct tml_error *check_with_damage(struct script *script, struct tml_history *history)
{
	struct tml_key_filter filter = { 0, UINT64_MAX, damage_at_key_4, script };
	return script_check(script, history, filter, TML_ALL_TIME);
}

static void a_query_carries_on_past_damage(void **state)
{
	(void)state;
	TML_AUTO(script_deinit) struct script script;
	init_large(&script);
	struct tml_history *history;
	assert_ok(tml_history_open(&script.spec, &history));
	assert_ok(check_with_damage(&script, history));
	tml_history_close(history);
	assert_warned(&script, "damaged");
	assert_ok(script_check_all(&script));
	assert_int_equal(script.build_count, 2);
}

static void a_different_rebuild_is_an_error(void **state)
{
	(void)state;
	TML_AUTO(script_deinit) struct script script;
	init_large(&script);
	assert_ok(script_check_all(&script));
	script.spec.segment_size = 5000;
	struct tml_history *history;
	assert_ok(tml_history_open(&script.spec, &history));
	assert_error(check_with_damage(&script, history), TML_ERROR_DAMAGED, "run this again");
	assert_error(script_check(&script, history, ALL_KEYS, TML_ALL_TIME), TML_ERROR_DAMAGED,
		     "run this again");
	tml_history_close(history);
	assert_ok(script_check_all(&script));
}

static struct tml_error *fail_at_step(struct script *script, size_t step)
{
	return step == script->hook_step ? tml_error_new(TML_ERROR_OS, "bad input") : NULL;
}

static void a_builders_error_leaves_nothing(void **state)
{
	(void)state;
	TML_AUTO(script_deinit) struct script script;
	init_large(&script);
	script.hook = fail_at_step;
	script.hook_step = script.changes.count - 1;
	assert_error(script_check_all(&script), TML_ERROR_OS, "bad input");
	assert_int_equal(script.build_count, 1);
	assert_int_equal(script.warning_count, 0);
	assert_int_equal(count_entries("cache"), 0);
}

/** The child's exit status is its number of builds, or 9 if it fails. */
static pid_t check_in_child(struct script *script)
{
	pid_t child = fork();
	assert_true(child >= 0);
	if (!child) {
		script->build_count = 0;
		_exit(script_check_all(script) || script->warning_count ? 9 : script->build_count);
	}
	return child;
}

static int wait_for(pid_t child)
{
	int status;
	assert_int_equal(waitpid(child, &status, 0), child);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static struct tml_error *die_at_step(struct script *script, size_t step)
{
	if (step == script->hook_step)
		raise(SIGKILL);
	return NULL;
}

static void a_killed_builder_does_no_harm(void **state)
{
	(void)state;
	TML_AUTO(script_deinit) struct script script;
	init_large(&script);
	for (uint64_t round = 0, seed = 3; round < 10; round++) {
		script.spec.identity++;
		script.hook = die_at_step;
		script.hook_step = random_below(&seed, script.changes.count);
		// What it leaves is removed by the next builder, of this history or of another.
		script.spec.location += round % 2;
		assert_int_equal(wait_for(check_in_child(&script)), -SIGKILL);
		script.spec.location -= round % 2;
		assert_true(count_entries("cache") > 1);
		script.hook = NULL;
		assert_ok(script_check_all(&script));
		assert_int_equal(count_entries("cache"), 1);
	}
}

static void builders_at_once_build_once(void **state)
{
	(void)state;
	TML_AUTO(script_deinit) struct script script;
	init_large(&script);
	pid_t children[4];
	for (size_t i = 0; i < TML_COUNT(children); i++)
		children[i] = check_in_child(&script);
	int build_count = 0;
	for (size_t i = 0; i < TML_COUNT(children); i++)
		build_count += wait_for(children[i]);
	assert_int_equal(build_count, 1);
	assert_int_equal(count_entries("cache"), 1);
}

static void a_live_builder_is_waited_for_and_left_alone(void **state)
{
	(void)state;
	TML_AUTO(script_deinit) struct script script;
	init_small(&script);
	TML_AUTO(tml_cache_entry_deinit) struct tml_cache_entry other;
	assert_ok(tml_cache_entry_init(&other, "cache", script.spec.location));
	assert_ok(tml_cache_lock(&other, &script.monitor));
	int draft;
	assert_ok(tml_cache_draft(&other, &draft));
	close(draft);
	atomic_bool cancel = true;
	script.monitor.cancel = &cancel;
	assert_error(script_check_all(&script), TML_ERROR_CANCELLED, "cancelled");
	assert_int_equal(script.build_count, 0);
	script.spec.location++;
	assert_ok(script_check_all(&script));
	assert_int_equal(count_entries("cache"), 3);
}

static void limit_file_size(bool is_limited)
{
	struct rlimit limit;
	assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
	limit.rlim_cur = is_limited ? 100000 : limit.rlim_max;
	assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

/** The disk is full for the first `hook_step` builds. */
static struct tml_error *fill_disk(struct script *script, size_t step)
{
	if (!step)
		limit_file_size(script->build_count <= script->hook_step);
	return NULL;
}

static void a_full_disk_falls_back_on_a_scratch_file(void **state)
{
	(void)state;
	TML_AUTO(script_deinit) struct script script;
	init_large(&script);
	signal(SIGXFSZ, SIG_IGN);
	script.hook = fill_disk;
	script.hook_step = 1;
	assert_ok(script_check_all(&script));
	assert_warned(&script, "cannot write cache/");
	script.hook_step = SIZE_MAX;
	struct tml_error *err = script_check_all(&script);
	limit_file_size(false);
	assert_error(err, TML_ERROR_OS, "set TMPDIR");
	assert_int_equal(count_entries("cache"), 0);
	assert_int_equal(count_entries("."), 1);
}

static void an_unusable_folder_is_a_warning(void **state)
{
	(void)state;
	TML_AUTO(script_deinit) struct script script;
	init_small(&script);
	write_file("cache", "", 0);
	assert_ok(script_check_all(&script));
	assert_warned(&script, "--cache-dir");
}

static void make_file(const char *path, uint64_t size, time_t used)
{
	write_file(path, "", 0);
	assert_int_equal(truncate(path, (off_t)size), 0);
	const struct timespec times[] = { { used, 0 }, { used, 0 } };
	assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}

static void the_least_recently_used_are_evicted(void **state)
{
	(void)state;
	static const struct {
		const char *path;
		bool stays;
	} files[] = {
		// Oldest first. Each is sparse, and two fit.
		{ "cache/holiday.tmlh", true },		  { "cache/0000000000000001.jpeg", true },
		{ "cache/0000000000000003.tmlh", false }, { "cache/0000000000000005.tmlh", false },
		{ "cache/0000000000000002.tmlh", true },  { "cache/0000000000000004.tmlh", true },
	};
	TML_AUTO(script_deinit) struct script script;
	init_small(&script);
	assert_ok(script_check_all(&script));
	const struct timespec long_ago[] = { { 1, 0 }, { 1, 0 } };
	assert_int_equal(utimensat(AT_FDCWD, FILE_PATH, long_ago, 0), 0);
	for (size_t i = 0; i < TML_COUNT(files); i++)
		make_file(files[i].path, TML_CACHE_SIZE * 2 / 5, (time_t)(1000 + i));
	assert_ok(script_check_all(&script)); // a use, which saves it
	script.spec.location++;
	assert_ok(script_check_all(&script));
	for (size_t i = 0; i < TML_COUNT(files); i++)
		assert_int_equal(access(files[i].path, F_OK) == 0, files[i].stays);
	assert_int_equal(access(FILE_PATH, F_OK), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		test_in_folder(it_is_built_once_for_each_identity),
		test_in_folder(the_folder_follows_the_environment),
		test_in_folder(any_flipped_bit_or_cut_means_one_rebuild),
		test_in_folder(a_query_carries_on_past_damage),
		test_in_folder(a_different_rebuild_is_an_error),
		test_in_folder(a_builders_error_leaves_nothing),
		test_in_folder(a_killed_builder_does_no_harm),
		test_in_folder(builders_at_once_build_once),
		test_in_folder(a_live_builder_is_waited_for_and_left_alone),
		test_in_folder(a_full_disk_falls_back_on_a_scratch_file),
		test_in_folder(an_unusable_folder_is_a_warning),
		test_in_folder(the_least_recently_used_are_evicted),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
