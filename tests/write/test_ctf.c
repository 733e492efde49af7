#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "read/ctf/reading.h"
#include "support/folder.h"
#include "write/ctf/writer.h"

#define STRUCTURE(kind, ...)                                                            \
	&(const struct tml_type)                                                        \
	{                                                                               \
		kind, .members = (const struct tml_member[]){ __VA_ARGS__ },            \
		      .member_count = TML_COUNT(((struct tml_member[]){ __VA_ARGS__ })) \
	}
#define TEXT(literal)               \
	{ .bytes = (literal) },     \
	{                           \
		sizeof(literal) - 1 \
	}

static const struct tml_type u8 = { TML_TYPE_UINT, 8, .base = 10 };
static const struct tml_type u64 = { TML_TYPE_UINT, 64, .base = 10 };
static const struct tml_type s19 = { TML_TYPE_SINT, 19, .base = 10 };
static const struct tml_type address = { TML_TYPE_UINT, 64, .base = 16 };
static const struct tml_type flag = { TML_TYPE_UINT, 3, .base = 2 };
static const struct tml_type single = { TML_TYPE_REAL, .bits = 32 };
static const struct tml_type real = { TML_TYPE_REAL, .bits = 64 };
static const struct tml_type text = { .kind = TML_TYPE_TEXT };
static const struct tml_type pair = { TML_TYPE_ARRAY, .element = &s19, .is_fixed = true,
				      .length = 2 };
static const struct tml_type bytes = { TML_TYPE_ARRAY, .element = &u8 };
static const struct tml_type rows = { TML_TYPE_ARRAY, .element = &bytes };
static const struct tml_type texts = { TML_TYPE_ARRAY, .element = &text };
static const struct tml_type_label signs[] = {
	{ "below \"0\"", &(const struct tml_int_range){ (uint64_t)-9, (uint64_t)-1 }, 1 },
	{ "odd", (const struct tml_int_range[]){ { 1, 1 }, { 3, 3 } }, 2 },
};
static const struct tml_type sign = { TML_TYPE_SINT, 8, 10, .labels = signs, .label_count = 2 };

enum {
	NUMBERS,
	NESTED,
	NOTE,
	PAGE = 4096,
};

static const struct tml_event_class classes[] = {
	[NUMBERS] = { "a \"b\"", .scopes[TML_SCOPE_PAYLOAD] = STRUCTURE(
					 TML_TYPE_STRUCT, { "struct", &s19 }, { "a_b", &address },
					 { "a_b", &flag }, { "f", &single }, { "d", &real },
					 { "_sign", &sign }) },
	[NESTED] = { "nested", .scopes[TML_SCOPE_PAYLOAD] = STRUCTURE(
				       TML_TYPE_STRUCT, { "rows", &rows }, { "pair", &pair },
				       { "texts", &texts },
				       { "either", STRUCTURE(TML_TYPE_VARIANT, { NULL, &u8 },
							     { "list", &bytes }) }) },
	[NOTE] = { "note", .channel = 1,
		   .scopes = { NULL, STRUCTURE(TML_TYPE_STRUCT, { "n", &u64 }),
			       STRUCTURE(TML_TYPE_STRUCT, { "own", &u8 }),
			       STRUCTURE(TML_TYPE_STRUCT, { "text", &text }) } },
};

static const struct tml_ctf_spec spec = {
	.environment = (const struct tml_ctf_setting[]){ { "odd", .text = "\\ \" \n\r1 \xff */" },
							 { "negative", .number = -1 } },
	.setting_count = 2,
	.classes = classes,
	.class_count = TML_COUNT(classes),
	.channels = (const struct tml_ctf_channel_spec[]){ { .adds_cpu = true }, { 0 } },
	.channel_count = 2,
	.clock_name = "monotonic",
	.clock_offset_ns = 7000000001,
};

/** A disk on which each page of a write arrives by itself. */
static struct {
	void (*after_page)(void);
	off_t size;
} disk;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
ssize_t __real_pwrite64(int fd, const void *data, size_t size, off_t offset);
ssize_t __wrap_pwrite64(int fd, const void *data, size_t size, off_t offset);

ssize_t __wrap_pwrite64(int fd, const void *data, size_t size, off_t offset)
{
	if (disk.size && offset >= disk.size) {
		errno = ENOSPC;
		return -1;
	}
	size = TML_MIN(size, (size_t)(PAGE - offset % PAGE));
	if (disk.size)
		size = TML_MIN(size, (size_t)(disk.size - offset));
	ssize_t put = __real_pwrite64(fd, data, size, offset);
	if (disk.after_page)
		disk.after_page();
	return put;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

struct trace {
	struct tml_ctf_writer *writer;
	struct tml_ctf_outlet *cpu, *notes;
};

static void trace_deinit(struct trace *trace)
{
	tml_ctf_writer_destroy(trace->writer);
	memset(&disk, 0, sizeof(disk));
}

static struct trace make_trace(void)
{
	struct trace trace = { 0 };
	assert_ok(tml_ctf_writer_create("t", &spec, true, &trace.writer));
	assert_ok(tml_ctf_writer_add(trace.writer,
				     (struct tml_ctf_outlet_spec){ "cpu", 0, 3, .begin_ns = 10 },
				     &trace.cpu));
	assert_ok(tml_ctf_writer_add(
		trace.writer,
		(struct tml_ctf_outlet_spec){ "notes", 1, TML_NO_CPU, .begin_ns = 10 },
		&trace.notes));
	return trace;
}

static void put_note(const struct trace *trace, uint64_t time_ns, const char *note)
{
	const union tml_value values[] = {
		{ time_ns }, { 1 }, { .bytes = note }, { strlen(note) }
	};
	tml_ctf_outlet_put(trace->notes, NOTE, time_ns, values);
}

static void write_every_kind(void)
{
	TML_AUTO(trace_deinit) struct trace trace = make_trace();
	const union tml_value numbers[] = { { .i = -262144 }, { UINT64_MAX },	 { 1 },
					    { .real = 0.5 },  { .real = -2.25 }, { .i = -3 } };
	tml_ctf_outlet_put(trace.cpu, NUMBERS, 20, numbers);
	const union tml_value nested[] = { { 2 },	{ 0 }, { 1 },	   { 9 }, { 2 }, { 5 },
					   { .i = -6 }, { 1 }, TEXT("hi"), { 1 }, { 1 }, { 4 } };
	tml_ctf_outlet_put(trace.cpu, NESTED, 19, nested);
	put_note(&trace, 30, "end");
	assert_ok(tml_ctf_writer_finish(trace.writer));
}

static const char every_kind[] =
	"[7.000000021] a \"b\": { cpu_id = 3 }, { struct = -262144, a_b = 0xFFFFFFFFFFFFFFFF, "
	"a_b_ = 0b001, f = 0.5, d = -2.25, _sign = ( \"below \\\"0\\\"\" : container = -3 ) }\n"
	"[7.000000021] nested: { cpu_id = 3 }, { rows_length = 2, rows = [ [0] = { value_length = 0, "
	"value = [ ] }, [1] = { value_length = 1, value = [ [0] = 9 ] } ], "
	"pair = [ [0] = 5, [1] = -6 ], texts_length = 1, texts = [ [0] = \"hi\" ], "
	"either_tag = ( \"option1\" : container = 1 ), either = { { value_length = 1, "
	"value = [ [0] = 4 ] } } }\n"
	"[7.000000031] note: { n = 30 }, { own = 1 }, { text = \"end\" }\n";

static void every_kind_of_field_reads_back(void **state)
{
	(void)state;
	write_every_kind();
	TML_AUTO(tml_buf_deinit) struct tml_buf out = { 0 };
	assert_string_equal(read_events("t", (struct reading){ 0 }, &out), every_kind);
}

static void babeltrace_reads_the_same(void **state)
{
	(void)state;
	write_every_kind();
	// NOLINTNEXTLINE(cert-env33-c): the command is fixed
	FILE *pipe = popen("babeltrace2 --clock-seconds --no-delta --color=never t", "r");
	char out[2 * sizeof(every_kind)] = "";
	size_t size = fread(out, 1, sizeof(out) - 1, pipe);
	int status = pclose(pipe);
	if (!size && WEXITSTATUS(status) == 127)
		skip();
	assert_int_equal(status, 0);
	assert_string_equal(out, every_kind);
}

static void a_loss_spans_its_gap_even_before_any_event(void **state)
{
	(void)state;
	TML_AUTO(trace_deinit) struct trace trace = make_trace();
	assert_ok(tml_ctf_outlet_lose(trace.notes, 5, 19));
	put_note(&trace, 29, "");
	assert_ok(tml_ctf_outlet_lose(trace.notes, 7, 39));
	put_note(&trace, 49, "");
	assert_ok(tml_ctf_writer_finish(trace.writer));
	TML_AUTO(tml_buf_deinit) struct tml_buf out = { 0 };
	assert_string_equal(read_survey("t", (struct reading){ 0 }, &out),
			    "note -1 2\n"
			    "loss events 5 7000000011 7000000020\n"
			    "loss events 7 7000000030 7000000040\n"
			    "bounds 7000000030 7000000050\n");
	assert_int_equal(count_entries("t"), 2);
}

static size_t count_notes(void)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf out = { 0 };
	const char *survey = read_survey("t", (struct reading){ 0 }, &out);
	if (strstr(survey, "error") || strstr(survey, "loss"))
		fail_msg("%s", survey);
	const char *count = tml_after_prefix(survey, "note -1 ");
	return count ? strtoul(count, NULL, 10) : 0;
}

static size_t flushed_notes, all_notes, pages_seen;

static void expect_whole_packets(void)
{
	size_t count = count_notes();
	assert_true(count == flushed_notes || count == all_notes);
	pages_seen++;
}

static void the_trace_is_valid_after_every_page(void **state)
{
	(void)state;
	TML_AUTO(trace_deinit) struct trace trace = make_trace();
	disk.after_page = expect_whole_packets;
	for (uint64_t seed = 1; all_notes < 4000; flushed_notes = all_notes) {
		for (size_t left = 1 + random_below(&seed, 1 << random_below(&seed, 10)); left--;)
			put_note(&trace, 10 + all_notes++, &"0123456789"[random_below(&seed, 10)]);
		assert_ok(tml_ctf_writer_flush(trace.writer));
		assert_int_equal(count_notes(), all_notes);
	}
	assert_true(pages_seen > 100);
}

static void a_full_disk_leaves_what_was_flushed(void **state)
{
	(void)state;
	TML_AUTO(trace_deinit) struct trace trace = make_trace();
	disk.size = 2 * PAGE + 50;
	put_note(&trace, 10, "kept");
	assert_ok(tml_ctf_writer_flush(trace.writer));
	while (tml_ctf_writer_pending(trace.writer) < (size_t)disk.size)
		put_note(&trace, 20, "lost");
	assert_error(tml_ctf_writer_flush(trace.writer), TML_ERROR_OS,
		     "cannot write t/notes: No space left");
	assert_int_equal(count_notes(), 1);
}

static void only_a_new_or_empty_folder_is_used(void **state)
{
	(void)state;
	struct tml_ctf_writer *writer = NULL;
	write_file("file", "x", 1);
	assert_error(tml_ctf_writer_create("file", &spec, false, &writer), TML_ERROR_OS, "exists");
	assert_error(tml_ctf_writer_create(".", &spec, false, &writer), TML_ERROR_OS, "exists");
	assert_error(tml_ctf_writer_create("a/b", &spec, false, &writer), TML_ERROR_OS,
		     "cannot make a/b");
	assert_int_equal(count_entries("."), 1);

	for (int was_there = 0; was_there < 2; was_there++) {
		assert_false(was_there && mkdir("t", 0700));
		TML_AUTO(trace_deinit) struct trace trace = make_trace();
		put_note(&trace, 10, "");
		assert_ok(tml_ctf_writer_flush(trace.writer));
		tml_ctf_writer_remove(trace.writer);
		assert_int_equal(count_entries("t"), was_there ? 0 : -1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		test_in_folder(every_kind_of_field_reads_back),
		test_in_folder(babeltrace_reads_the_same),
		test_in_folder(a_loss_spans_its_gap_even_before_any_event),
		test_in_folder(the_trace_is_valid_after_every_page),
		test_in_folder(a_full_disk_leaves_what_was_flushed),
		test_in_folder(only_a_new_or_empty_folder_is_used),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
