#include "read/folded/reader.h"

#include <inttypes.h>

#include "base/window.h"
#include "read/folded/line.h"
#include "read/folded/sniff.h"

enum {
	DECIMALS = 12, // of TML_SAMPLES_SCALE
	MAX_QUOTED_SIZE = 40,
};

/** A frame of the line before. */
struct step {
	uint32_t end; // where its name ends in that line
	uint32_t stack;
};

struct reader {
	struct tml_profile *profile;
	struct tml_window window;
	uint32_t measure;
	TML_VEC(uint32_t) frames; // by the id of their name
	// Neighbouring lines mostly start alike, and what they share is not looked up again.
	struct tml_buf last_line;
	TML_VEC(struct step) steps;
	uint64_t stack_count, stray_count, first_stray;
	bool has_lone_weight; // some line does not end in two numbers
};

static void reader_deinit(struct reader *reader)
{
	tml_window_deinit(&reader->window);
	tml_vec_deinit(&reader->frames);
	tml_buf_deinit(&reader->last_line);
	tml_vec_deinit(&reader->steps);
}

/** Rounds to DECIMALS places. False if @p weight is beyond the limit of a total. */
static bool to_amount(struct tml_number weight, __int128 *ret)
{
	const __int128 limit = (__int128)TML_MAX_TOTAL * TML_SAMPLES_SCALE;
	return tml_number_round(weight, DECIMALS, ret) && -limit < *ret && *ret < limit;
}

/** Returns 0 if memory is short. */
static uint32_t find_frame(struct reader *reader, struct tml_text text)
{
	struct tml_stacks *stacks = &reader->profile->stacks;
	uint32_t name = tml_stacks_add_name(stacks, text.size ? text : tml_text_of("[unknown]"));
	if (!tml_vec_cover(&reader->frames, name))
		return 0;
	uint32_t *frame = &reader->frames.data[name];
	if (!*frame) {
		bool is_kernel = tml_has_suffix(tml_stacks_name(stacks, name).data, "_[k]");
		uint32_t function = tml_stacks_add_function(
			stacks,
			(struct tml_function){ name, .kind = is_kernel ? TML_CODE_RUNTIME
								       : TML_CODE_PROGRAM });
		*frame = tml_stacks_add_frame(stacks, (struct tml_frame){ .function = function });
	}
	return *frame;
}

static size_t shared_size(struct tml_text a, struct tml_text b)
{
	size_t size = 0, most = TML_MIN(a.size, b.size);
	while (size + 8 <= most && memcmp(a.data + size, b.data + size, 8) == 0)
		size += 8;
	while (size < most && a.data[size] == b.data[size])
		size++;
	return size;
}

static struct tml_error *find_stack(struct reader *reader, struct tml_text line, uint32_t *ret)
{
	// A frame is shared if the semicolon after it is.
	size_t shared = shared_size(line, tml_buf_text(&reader->last_line));
	while (reader->steps.count && reader->steps.data[reader->steps.count - 1].end >= shared)
		reader->steps.count--;
	struct step step = { 0 };
	if (reader->steps.count)
		step = reader->steps.data[reader->steps.count - 1];
	for (size_t start = step.end + !!step.stack; start <= line.size; start = step.end + 1) {
		const char *semicolon = memchr(line.data + start, ';', line.size - start);
		step.end = (uint32_t)(semicolon ? (size_t)(semicolon - line.data) : line.size);
		uint32_t frame = find_frame(
			reader, (struct tml_text){ line.data + start, step.end - start });
		step.stack = tml_stacks_push(&reader->profile->stacks, step.stack, frame);
		if (!frame || !tml_vec_push(&reader->steps, step))
			return tml_error_nomem();
	}
	reader->last_line.size = shared;
	tml_buf_put(&reader->last_line, line.data + shared, line.size - shared);
	*ret = step.stack;
	return tml_buf_check(&reader->last_line);
}

TML_PRINTF(2, 3)
static struct tml_error *damage(const struct reader *reader, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *err = tml_error_vnew(TML_ERROR_DAMAGED, format, args);
	va_end(args);
	return tml_error_prefix(err, "%s: line %" PRIu64 ": ", reader->window.content->path,
				reader->window.line);
}

static struct tml_error *add_stack(struct reader *reader, const struct tml_folded_line *line)
{
	struct tml_amount amount = { .measure = reader->measure };
	if (!to_amount(line->weight, &amount.value))
		return damage(reader,
			      "its weight exceeds the limit of 2^64; correct or remove the line");
	struct tml_sample sample = TML_BLANK_SAMPLE;
	sample.amounts = &amount;
	sample.amount_count = 1;
	TML_TRY(find_stack(reader, line->frames, &sample.stack));
	tml_profile_add_sample(reader->profile, &sample);
	reader->stack_count++;
	struct tml_folded_line rest;
	if (!reader->has_lone_weight)
		reader->has_lone_weight = tml_folded_parse(line->frames, &rest) != TML_FOLDED_STACK;
	return NULL;
}

/** Whether @p text, with which the file ends, is the start of a stack or the zeros of a crash. */
static bool is_cut_short(const struct reader *reader, struct tml_text text)
{
	return memchr(text.data, ';', text.size) || !text.data[text.size - 1] ||
	       shared_size(text, tml_buf_text(&reader->last_line)) == text.size;
}

static struct tml_error *read_line(struct reader *reader, struct tml_text text, bool has_end)
{
	struct tml_folded_line line;
	switch (tml_folded_parse(text, &line)) {
	case TML_FOLDED_STACK:
		return add_stack(reader, &line);
	case TML_FOLDED_BAD_WEIGHT:
		return damage(reader,
			      "its weight '%.*s' is no plain number; write it as 1234.5, with no "
			      "commas and at most 36 digits",
			      (int)TML_MIN(line.figures.size, (size_t)MAX_QUOTED_SIZE),
			      line.figures.data);
	case TML_FOLDED_OTHER:
		if (!has_end && is_cut_short(reader, text))
			return damage(reader, "it ends in the middle of a stack; copy or record "
					      "the profile again");
		if (!reader->stray_count++)
			reader->first_stray = reader->window.line;
		break;
	case TML_FOLDED_COMMENT:
		break;
	}
	return NULL;
}

static void warn_of_doubts(const struct reader *reader, const struct tml_monitor *monitor)
{
	const char *path = reader->window.content->path;
	if (reader->stray_count)
		tml_warn(monitor,
			 "%s: skipped %s line%s with no weight after a stack, %s line %" PRIu64
			 "; start a comment with #",
			 path, tml_count_label(reader->stray_count).text,
			 tml_plural(reader->stray_count),
			 reader->stray_count == 1 ? "at" : "the first at", reader->first_stray);
	if (!reader->has_lone_weight)
		tml_warn(monitor,
			 "%s: every stack ends in two numbers, and the first is read as part of a "
			 "name; if this is a differential file, open the two that it was made from",
			 path);
}

static struct tml_error *read_folded(const struct tml_content *content,
				     const struct tml_options *options, struct tml_profile *profile)
{
	TML_AUTO(reader_deinit)
	struct reader reader = { profile, .window = { content, .monitor = &options->monitor } };
	const struct tml_measure measure = { TML_SAMPLES_NAME, TML_UNIT_COUNT,
					     .scale = TML_SAMPLES_SCALE };
	TML_TRY(tml_profile_add_measure(profile, content->path, measure, &reader.measure));
	for (;;) {
		uint64_t start = reader.window.offset;
		struct tml_text line;
		TML_TRY(tml_window_line(&reader.window, &line));
		if (!line.data)
			break;
		bool has_end = reader.window.offset > start + line.size;
		TML_TRY(tml_profile_damage(profile, options, read_line(&reader, line, has_end)));
	}
	if (!reader.stack_count)
		return tml_error_new(
			TML_ERROR_FORMAT,
			"%s: no line is a stack and its weight, such as 'main;work 5'; "
			"check that this is the right file, and that it is whole",
			content->path);
	warn_of_doubts(&reader, &options->monitor);
	return NULL;
}

const struct tml_profile_format tml_folded_format = { "folded", tml_folded_sniff,
						      .read = read_folded };
