/** The collector's clock, and its descriptors, behind a stand-in for the system call. */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "record/collect/collect.h"
#include "record/collect/config.h"
#include "record/syscall.h"
#include "support/folder.h"

#define MS (TML_NS_PER_S / 1000)

static const struct tml_monitor deaf;

/** How many more calls succeed. */
static int patience;
/** The real kernel answers, but for this thread in place of a whole CPU. */
static bool is_real;

int tml_sys_perf_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int leader_fd)
{
	(void)tid, (void)cpu;
	if (is_real)
		return (int)syscall(SYS_perf_event_open, attr, 0, -1, leader_fd, 0UL);
	return patience-- ? open("/dev/null", O_RDONLY) : -EBUSY;
}

int tml_sys_perf_control(int fd, unsigned long request, unsigned long argument)
{
	if (is_real)
		return ioctl(fd, request, argument);
	return patience-- ? 0 : -EBUSY;
}

ssize_t tml_sys_perf_read(int fd, void *data, size_t size)
{
	if (is_real)
		return read(fd, data, size);
	memset(data, 1, size);
	return patience-- ? (ssize_t)size : -EBUSY;
}

int tml_sys_perf_paranoia(int *ret)
{
	*ret = -1;
	return 0;
}

/** A tree that stands for /sys, with one CPU. */
static void make_machine(void)
{
	static const char *const folders[] = { "devices", "system", "cpu", "cpu0", "topology" };
	for (size_t i = 0; i < TML_COUNT(folders); i++)
		assert_false(mkdir(folders[i], 0700) || chdir(folders[i]));
	write_file("physical_package_id", "0", 1);
	write_file("thread_siblings_list", "0", 1);
	write_file("../../online", "0", 1);
	assert_false(chdir("../../../../.."));
}

/** Writes one reading of an event and a group to the file "lines". */
static struct tml_error *collect_once(void)
{
	static const char config[] = "[[inputs.intel_pmu]]\n"
				     "core_events.events = ['cpu-clock:u']\n"
				     "[[inputs.intel_pmu]]\n"
				     "core_events.events = ['dummy:u', 'task-clock:u']\n"
				     "core_events.perf_group = true\n";
	write_file("t.conf", config, strlen(config));
	struct tml_collect_opts opts = {
		.configs = (const char *[]){ "t.conf" },
		.config_count = 1,
		.platform = { .sysfs = ".", .monitor = &deaf },
		.cue = TML_CUE_ONCE,
		.interval_ns = MS,
	};
	struct tml_output out = { .fd = creat("lines", 0600), .name = "lines" };
	struct tml_error *err = tml_collect(&opts, &out);
	close(out.fd);
	tml_output_deinit(&out);
	return err;
}

static void nothing_stays_open_whichever_call_fails(void **state)
{
	(void)state;
	make_machine();
	is_real = false;
	int open_before = count_entries("/proc/self/fd");
	int calls = 3 + 2 + 2; // to open, to start and to read
	for (int allowed = 0; allowed <= calls; allowed++) {
		patience = allowed;
		TML_AUTO(tml_error_drop) struct tml_error *err = collect_once();
		assert_int_equal(err == NULL, allowed == calls);
		assert_int_equal(count_entries("/proc/self/fd"), open_before);
	}
}

static void the_real_kernel_counts_an_event_and_a_group(void **state)
{
	(void)state;
	is_real = true;
	struct perf_event_attr least = { .type = PERF_TYPE_SOFTWARE, .exclude_kernel = 1 };
	if (close(tml_sys_perf_open(&least, 0, -1, -1)) < 0)
		skip();
	make_machine();
	assert_ok(collect_once());
	char lines[1000] = "";
	TML_AUTO(tml_close) int fd = open("lines", O_RDONLY);
	assert_true(read(fd, lines, sizeof(lines) - 1) > 0);
	// Of the three, only `dummy` counts nothing.
	const char *zero = strstr(lines, " raw=0i,");
	assert_true(strstr(lines, "event=DUMMY") < zero &&
		    zero < strstr(lines, "event=TASK-CLOCK"));
	assert_null(strstr(zero + 1, " raw=0i,"));
	assert_null(strstr(lines, "running=0i"));
}

static void lengths_of_time_read_as_in_telegraf(void **state)
{
	(void)state;
	static const struct {
		const char *value;
		int64_t ns; /**< -1: refused. */
	} cases[] = {
		{ "'250ms'", 250 * MS },
		{ "'1h30m.5s'", 5400500 * MS },
		{ "'1.5d'", 129600000 * MS },
		{ "'7\u00b5s'", 7000 },
		{ "10", 10000 * MS },
		{ "0.25", 250 * MS },
		{ "'2'", 2000 * MS },
		{ "''", 0 },
		{ "'1m30'", -1 },
		{ "'s'", -1 },
		{ "'1.2.3s'", -1 },
		{ "'1S'", -1 },
		{ "'-1s'", -1 },
		{ "-1", -1 },
		{ "inf", -1 },
		{ "true", -1 },
		{ "'3651d'", -1 },
		{ "'99999999999999999999999999h'", -1 },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		char text[80];
		snprintf(text, sizeof(text), "agent.precision = %s", cases[i].value);
		TML_AUTO(tml_collect_config_deinit)
		struct tml_collect_config config = TML_COLLECT_DEFAULTS;
		TML_AUTO(tml_error_drop)
		struct tml_error *err = tml_collect_config_add(
			&config, &(struct tml_document){ "t.conf", tml_text_of(text) }, NULL,
			&deaf);
		if ((err ? -1 : config.agent.timing.precision_ns) != cases[i].ns)
			fail_msg("%s is misread", cases[i].value);
	}
}

static void times_are_rounded_as_suits_the_interval(void **state)
{
	(void)state;
	static const struct {
		struct tml_timing own, agent;
		int64_t rounded_ns;
	} cases[] = {
		{ { 0 }, { .interval_ns = 10000 * MS }, 2000000000 },
		{ { .interval_ns = 999 * MS }, { .interval_ns = 10000 * MS }, 1500000000 },
		{ { .interval_ns = 1000 * MS }, { .precision_ns = 1000 }, 1500400000 },
		{ { .precision_ns = 400 * MS }, { .precision_ns = 1000 }, 1600000000 },
		{ { 0 }, { 0 }, 1500400300 },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_timing timing = tml_timing_inherit(cases[i].own, cases[i].agent);
		assert_int_equal(tml_timing_round(timing, 1500400300), cases[i].rounded_ns);
	}
}

static void the_wait_ends_at_the_next_tick(void **state)
{
	(void)state;
	uint64_t seed = 4;
	for (int round = 0; round < 10000; round++) {
		struct tml_timing timing = {
			.interval_ns = 1 + (int64_t)random_below(&seed, 50),
			.offset_ns = (int64_t)random_below(&seed, 120),
			.jitter_ns = (int64_t)random_below(&seed, 5),
		};
		int64_t now_ns = (int64_t)random_below(&seed, 200), tick_ns = now_ns + 1;
		while ((tick_ns - timing.offset_ns) % timing.interval_ns)
			tick_ns++;
		assert_int_equal(now_ns + tml_timing_wait_ns(timing, now_ns, 0), tick_ns);
		assert_in_range(now_ns + tml_timing_wait_ns(timing, now_ns, random_bits(&seed)),
				tick_ns, tick_ns + TML_MAX(timing.jitter_ns - 1, 0));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		test_in_folder(nothing_stays_open_whichever_call_fails),
		test_in_folder(the_real_kernel_counts_an_event_and_a_group),
		cmocka_unit_test(lengths_of_time_read_as_in_telegraf),
		cmocka_unit_test(times_are_rounded_as_suits_the_interval),
		cmocka_unit_test(the_wait_ends_at_the_next_tick),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
