// Random traces under each form of LTTng's headers. The fast path must give what was written, and
// on spoilt traces just what the general path gives.
#include <inttypes.h>

#include "base/bytes.h"
#include "base/units.h"
#include "read/ctf/reading.h"
#include "support/folder.h"

enum {
	ROUNDS_PER_FORM = 3,
	SPOILINGS_PER_ROUND = 6,
	MAX_STREAM_SIZE = 1 << 20,
};

struct form {
	bool is_large, big_endian, is_aligned, is_ctf2;
};

/** The ids reach past what each short header can hold. */
static const struct {
	uint32_t id;
	const char *name;
} classes[] = { { 0, "empty" }, { 1, "flat" },	    { 2, "string" },
		{ 30, "bits" }, { 31, "sequence" }, { 70000, "far" } };

static void put_tsdl(struct form form, struct tml_buf *out)
{
	tml_buf_puts(out, "/* CTF 1.8 */\n");
	for (int bits = 8; bits <= 64; bits *= 2)
		tml_buf_printf(out, "typealias integer { size = %d; align = %d; } := u%d;\n", bits,
			       form.is_aligned ? bits : 8, bits);
	tml_buf_printf(
		out,
		"trace { major = 1; minor = 8; byte_order = %s; };\n"
		"stream {\n"
		"packet.context := struct { u64 timestamp_begin; u64 content_size; u64 packet_size; };\n"
		"event.header := struct {\n"
		"enum : %s { brief = 0 ... %d, full } id;\n"
		"variant <id> { struct { %s timestamp; } brief; struct { u32 id; u64 timestamp; } full; } v;\n"
		"} align(%d); };\n",
		form.big_endian ? "be" : "le", form.is_large ? "u16" : "integer { size = 5; }",
		form.is_large ? 65534 : 30, form.is_large ? "u32" : "integer { size = 27; }",
		!form.is_aligned ? 8
		: form.is_large	 ? 16
				 : 32);
	static const char *const fields[TML_COUNT(classes)] = {
		"",
		"u32 a; u8 b; integer { size = 8; encoding = UTF8; } c[4];",
		"string s;",
		"integer { size = 3; } x; integer { size = 7; signed = true; } y;",
		"u8 n; u16 v[n];",
		"u64 a;",
	};
	for (size_t i = 0; i < TML_COUNT(classes); i++)
		tml_buf_printf(out,
			       "event { id = %" PRIu32
			       "; name = \"%s\"; fields := struct { %s }; };\n",
			       classes[i].id, classes[i].name, fields[i]);
}

/** JSON with apostrophes for quotes. Each $N stands for an N-bit unsigned integer's properties. */
static void put_fragment(struct form form, const char *text, struct tml_buf *out)
{
	tml_buf_putc(out, '\x1e');
	for (char *rest; *text; text++) {
		if (*text != '$') {
			tml_buf_putc(out, *text == '\'' ? '"' : *text);
			continue;
		}
		long bits = strtol(text + 1, &rest, 10);
		text = rest - 1;
		tml_buf_printf(
			out,
			"\"type\":\"fixed-length-%s-integer\",\"length\":%ld,\"alignment\":%ld,"
			"\"byte-order\":\"%s-endian\"",
			bits == 7 ? "signed" : "unsigned", bits,
			bits % 8	  ? 1
			: form.is_aligned ? bits
					  : 8,
			form.big_endian ? "big" : "little");
	}
}

#define MEMBER(name, class) "{'name':'" name "','field-class':{" class "}}"
#define STRUCT(members) "'type':'structure','member-classes':[" members "]"
#define ROLE(role) ",'roles':['" role "']"

static void put_ctf2(struct form form, struct tml_buf *out)
{
	// clang-format off
	static const char stream[] =
		"{'type':'data-stream-class','default-clock-class-id':'c','packet-context-field-class':{" STRUCT(
			MEMBER("t", "$64" ROLE("default-clock-timestamp")) ","
			MEMBER("c", "$64" ROLE("packet-content-length")) ","
			MEMBER("p", "$64" ROLE("packet-total-length")))
		"},'event-record-header-field-class':{'minimum-alignment':%d," STRUCT(
			MEMBER("i", "$%d" ROLE("event-record-class-id")) ","
			MEMBER("v", "'type':'variant','selector-field-location':{'path':['i']},'options':["
				"{'selector-field-ranges':[[0,%d]],'field-class':{" STRUCT(
					MEMBER("t", "$%d" ROLE("default-clock-timestamp"))) "}},"
				"{'selector-field-ranges':[[%d,%d]],'field-class':{" STRUCT(
					MEMBER("i", "$32" ROLE("event-record-class-id")) ","
					MEMBER("t", "$64" ROLE("default-clock-timestamp"))) "}}]"))
		"}}";
	static const char *const fields[TML_COUNT(classes)] = {
		"",
		MEMBER("a", "$32") "," MEMBER("b", "$8") "," MEMBER("c", "'type':'static-length-string','length':4"),
		MEMBER("s", "'type':'null-terminated-string'"),
		MEMBER("x", "$3") "," MEMBER("y", "$7"),
		MEMBER("n", "$8") "," MEMBER("v", "'type':'dynamic-length-array','element-field-class':{$16},"
						  "'length-field-location':{'path':['n']}"),
		MEMBER("a", "$64"),
	};
	// clang-format on
	put_fragment(form, "{'type':'preamble','version':2}", out);
	put_fragment(form, "{'type':'clock-class','id':'c','frequency':1000000000}", out);
	char text[2048];
	int escape = form.is_large ? 65535 : 31;
	snprintf(text, sizeof(text), stream,
		 !form.is_aligned ? 8
		 : form.is_large  ? 16
				  : 32,
		 form.is_large ? 16 : 5, escape - 1, form.is_large ? 32 : 27, escape, escape);
	put_fragment(form, text, out);
	for (size_t i = 0; i < TML_COUNT(classes); i++) {
		snprintf(text, sizeof(text),
			 "{'type':'event-record-class','id':%" PRIu32 ",'name':'%s',"
			 "'payload-field-class':{" STRUCT("%s") "}}",
			 classes[i].id, classes[i].name, fields[i]);
		put_fragment(form, text, out);
	}
}

struct writer {
	struct form form;
	uint64_t *seed;
	uint8_t *packet;
	uint64_t pos; // in bits, in the packet
	uint64_t cycles;
	struct tml_buf *text; // what reading it should give
};

static void align(struct writer *w, unsigned natural_bits)
{
	unsigned alignment = w->form.is_aligned ? natural_bits : 8;
	w->pos = (w->pos + alignment - 1) / alignment * alignment;
}

/** One bit at a time, straight from the specification. */
static void put(struct writer *w, uint64_t value, unsigned bits)
{
	if (bits % 8 == 0)
		align(w, bits);
	for (unsigned i = 0; i < bits; i++, w->pos++) {
		unsigned bit = value >> (w->form.big_endian ? bits - 1 - i : i) & 1;
		w->packet[w->pos / 8] |=
			(uint8_t)(bit << (w->form.big_endian ? 7 - w->pos % 8 : w->pos % 8));
	}
}

static uint64_t put_random(struct writer *w, unsigned bits)
{
	uint64_t value = random_bits(w->seed) & tml_low_bits(bits);
	put(w, value, bits);
	return value;
}

static void put_header(struct writer *w, uint32_t id)
{
	unsigned id_bits = w->form.is_large ? 16 : 5, time_bits = w->form.is_large ? 32 : 27;
	uint64_t step =
		random_bits(w->seed) & tml_low_bits(1 + (unsigned)random_below(w->seed, 34));
	w->cycles += random_below(w->seed, 8) ? step : 0;
	align(w, w->form.is_large ? 16 : 32);
	if (id < tml_low_bits(id_bits) && !(step >> time_bits) && random_below(w->seed, 16)) {
		put(w, id, id_bits);
		put(w, w->cycles, time_bits);
		return;
	}
	put(w, tml_low_bits(id_bits), id_bits);
	align(w, 64);
	put(w, id, 32);
	put(w, w->cycles, 64);
}

static void put_letters(struct writer *w, size_t count, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		char letter = (char)(i < count ? 'a' + random_below(w->seed, 26) : 0);
		put(w, (uint8_t)letter, 8);
		tml_buf_put(w->text, &letter, i < count);
	}
	tml_buf_puts(w->text, "\" ");
}

static void put_payload(struct writer *w, size_t class_index)
{
	size_t count = random_below(w->seed, 5);
	switch (class_index) {
	case 1:
		tml_buf_printf(w->text, "a = %" PRIu64, put_random(w, 32));
		tml_buf_printf(w->text, ", b = %" PRIu64 ", c = \"", put_random(w, 8));
		put_letters(w, count, 4);
		break;
	case 2:
		tml_buf_puts(w->text, "s = \"");
		put_letters(w, 10 * count, 10 * count + 1);
		break;
	case 3:
		tml_buf_printf(w->text, "x = %" PRIu64, put_random(w, 3));
		tml_buf_printf(w->text, ", y = %d ", (int)(put_random(w, 7) ^ 64) - 64);
		break;
	case 4:
		align(w, 16);
		put(w, count, 8);
		align(w, 16);
		tml_buf_printf(w->text, "n = %zu, v = [", count);
		for (size_t i = 0; i < count; i++)
			tml_buf_printf(w->text, "%s [%zu] = %" PRIu64, i ? "," : "", i,
				       put_random(w, 16));
		tml_buf_puts(w->text, " ] ");
		break;
	case 5:
		tml_buf_printf(w->text, "a = %" PRIu64 " ", put_random(w, 64));
		break;
	default:
		break;
	}
}

/** Returns its size in bytes. */
static size_t put_packet(struct writer *w, size_t event_count)
{
	w->pos = 0;
	put(w, w->cycles, 64);
	w->pos = 3 * 64;
	for (size_t i = 0; i < event_count; i++) {
		size_t index =
			random_below(w->seed, 2) ? 1 : random_below(w->seed, TML_COUNT(classes));
		put_header(w, classes[index].id);
		tml_buf_printf(w->text, "[%s] %s: { ", tml_time_label((int64_t)w->cycles).text,
			       classes[index].name);
		put_payload(w, index);
		tml_buf_puts(w->text, "}\n");
	}
	uint64_t content_bits = w->pos, size = (content_bits + 7) / 8 + random_below(w->seed, 20);
	w->pos = 64;
	put(w, content_bits, 64);
	put(w, 8 * size, 64);
	return size;
}

static void assert_same_text(const char *got, const char *want, const char *what, uint64_t round)
{
	size_t line = 0, i = 0;
	for (; got[i] == want[i] && got[i]; i++)
		line = got[i] == '\n' ? i + 1 : line;
	if (got[i] != want[i])
		fail_msg("round %" PRIu64 ", %s:\n%.100s\nshould be\n%.100s", round, what,
			 got + line, want + line);
}

static void assert_paths_agree(struct reading reading, uint64_t round)
{
	struct reading general = reading;
	general.without_fast_path = true;
	general.jobs = 1;
	TML_AUTO(tml_buf_deinit) struct tml_buf got = { 0 };
	TML_AUTO(tml_buf_deinit) struct tml_buf want = { 0 };
	assert_same_text(read_events(".", reading, &got), read_events(".", general, &want),
			 "events", round);
	got.size = want.size = 0;
	assert_same_text(read_survey(".", reading, &got), read_survey(".", general, &want),
			 "survey", round);
}

static void assert_range_selects(const char *all, struct tml_range range, uint64_t round)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf got = { 0 };
	TML_AUTO(tml_buf_deinit) struct tml_buf want = { 0 };
	for (const char *line = all, *end; (end = strchr(line, '\n')); line = end + 1) {
		char *point;
		int64_t seconds = strtoll(line + 1, &point, 10);
		if (tml_range_holds(range, seconds * TML_NS_PER_S + strtoll(point + 1, NULL, 10)))
			tml_buf_put(&want, line, (size_t)(end + 1 - line));
	}
	assert_same_text(read_events(".", (struct reading){ .range = range }, &got),
			 tml_buf_string(&want), "range", round);
}

static void try_round(struct form form, uint64_t round)
{
	uint64_t seed = round;
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	(form.is_ctf2 ? put_ctf2 : put_tsdl)(form, &text);
	write_file("metadata", text.data, text.size);

	TML_AUTO_FREE uint8_t *stream = calloc(1, MAX_STREAM_SIZE);
	struct writer writer = { form, &seed, .text = &text };
	size_t size = text.size = 0, second_half = 0;
	for (int i = 0; i < 8; i++) {
		second_half = i <= 4 ? size : second_half;
		writer.packet = stream + size;
		// One round has a packet that spans windows.
		size += put_packet(&writer, i == 3 && round % ROUNDS_PER_FORM == 0
						    ? 12000
						    : random_below(&seed, 60));
	}
	write_file("stream", stream, size);
	write_file("other", "", 0);
	assert_true(has_fast_path("."));
	TML_AUTO(tml_buf_deinit) struct tml_buf got = { 0 };
	assert_same_text(read_events(".", (struct reading){ .jobs = 2 }, &got),
			 tml_buf_string(&text), "truth", round);

	int64_t begin_ns = (int64_t)random_below(&seed, writer.cycles);
	const struct tml_range range = {
		begin_ns, begin_ns + 1 + (int64_t)random_below(&seed, writer.cycles / 2)
	};
	assert_range_selects(text.data, range, round);
	// A survey walks two streams abreast.
	write_file("other", stream + second_half, size - second_half);
	assert_paths_agree((struct reading){ range, .jobs = 3, .picks_only = true }, round);
	for (int i = 0; i < SPOILINGS_PER_ROUND && round % ROUNDS_PER_FORM; i++) {
		stream[random_below(&seed, size)] = (uint8_t)random_bits(&seed);
		write_file("stream", stream, size - (i % 3 ? 0 : random_below(&seed, size / 4)));
		assert_paths_agree((struct reading){ .jobs = 2, .salvage = i % 2 }, round);
	}
}

static void fast_path_equals_general_path(void **state)
{
	(void)state;
	for (uint64_t round = 0; round < 16 * ROUNDS_PER_FORM; round++) {
		uint64_t bits = round / ROUNDS_PER_FORM;
		try_round((struct form){ bits & 1, bits & 2, bits & 4, bits & 8 }, round);
	}
}

static void lookalikes_take_the_general_path(void **state)
{
	(void)state;
	static const struct {
		const char *name, *from, *to;
	} cases[] = {
		{ "a shorter timestamp", "size = 27;", "size = 26;" },
		{ "an earlier escape", "0 ... 30", "0 ... 29" },
		{ "a timestamp of the other byte order", "{ size = 27; }",
		  "{size=27;byte_order=be;}" },
		{ "another member", "u32 id;", "u32 id; u8 more;" },
		{ "an id that is only a field", "u32 id;", "u32 di;" },
		{ "a header that may start inside a byte", "} align(8)", "}" },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(tml_buf_deinit) struct tml_buf usual = { 0 };
		TML_AUTO(tml_buf_deinit) struct tml_buf changed = { 0 };
		put_tsdl((struct form){ 0 }, &usual);
		const char *at = strstr(tml_buf_string(&usual), cases[i].from);
		assert_non_null(at);
		tml_buf_printf(&changed, "%.*s%s%s", (int)(at - usual.data), usual.data,
			       cases[i].to, at + strlen(cases[i].from));
		write_file("metadata", changed.data, changed.size);
		usual.size = 0;
		assert_string_equal(read_events(".", (struct reading){ 0 }, &usual), "");
		if (has_fast_path("."))
			fail_msg("%s passes for LTTng's header", cases[i].name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		test_in_folder(fast_path_equals_general_path),
		test_in_folder(lookalikes_take_the_general_path),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
