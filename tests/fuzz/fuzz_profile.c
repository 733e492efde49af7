/**
 * The reader called FORMAT. What it accepts must be a profile that analyses can rely on. An export
 * of Instruments may have its table of contents as a second part.
 */
#include "fuzz/files.h"
#include "model/format.h"

extern const struct tml_profile_format FORMAT;

static void check_stacks(const struct tml_stacks *stacks)
{
	size_t name_count = stacks->names.texts.count;
	for (uint32_t id = 1; id <= stacks->nodes.count; id++) {
		struct tml_stack node = tml_stacks_node(stacks, id);
		require(node.caller < id && node.frame && node.frame <= stacks->frames.texts.count);
		const struct tml_frame *frame = tml_stacks_frame(stacks, node.frame);
		require(frame->function && frame->function <= stacks->functions.texts.count);
		const struct tml_function *function = tml_stacks_function(stacks, frame->function);
		require(function->name <= name_count && function->module <= name_count &&
			function->file <= name_count && frame->file <= name_count);
	}
}

static void check_samples(const struct tml_profile *profile)
{
	TML_AUTO(tml_sample_reader_deinit)
	struct tml_sample_reader reader = { .blocks.spool = &profile->samples };
	for (;;) {
		const struct tml_sample *sample;
		require(!tml_sample_next(&reader, &sample));
		if (!sample)
			break;
		require(sample->stack && sample->stack <= profile->stacks.nodes.count);
		require(sample->thread <= profile->threads.texts.count);
		require(sample->time_ns == TML_NO_TIME ||
			(sample->time_ns >= TML_MIN_TIME && sample->time_ns <= TML_MAX_TIME));
	}
	require(!profile->default_measure || profile->default_measure < profile->measures.count);
	tml_vec_each(measure, &profile->measures) {
		tml_vec_each(reading, &measure->readings)
			require(reading->amount >= 0 &&
				reading->range.begin_ns < reading->range.end_ns);
	}
}

static void read_as_user(const struct tml_content *content, const char *toc, bool salvage)
{
	// Recorded paths must lead to no file of this machine.
	const struct tml_options options = {
		.jobs = 1, .salvage = salvage, .toc = toc, .symfs = "/nonexistent"
	};
	TML_AUTO(tml_profile_deinit) struct tml_profile profile = TML_EMPTY_PROFILE;
	profile.bounds = (struct tml_bounds){ 0, 0 }; // for an energy log to lean on
	TML_AUTO(tml_error_drop) struct tml_error *err = FORMAT.read(content, &options, &profile);
	if (!err)
		err = tml_profile_check(&profile, content->path);
	if (err)
		return;
	check_stacks(&profile.stacks);
	check_samples(&profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tml_text text = input_text(data, size), rest = { 0 };
	if (strcmp(FORMAT.name, "xctrace") == 0) {
		rest = text;
		text = take_part(&rest);
	}
	struct path toc;
	bool has_toc = rest.size && *rest.data == '<'; // compression has a target of its own
	if (has_toc)
		toc = put_file("toc.xml", rest);
	const struct tml_content content = { "input", text.size, text.data, .fd = -1 };
	TML_AUTO(tml_buf_deinit) struct tml_buf head = { 0 };
	require(!tml_content_append(&content, 0, TML_SNIFF_SIZE, &head));
	FORMAT.sniff(tml_buf_text(&head));
	read_as_user(&content, has_toc ? toc.text : NULL, false);
	read_as_user(&content, has_toc ? toc.text : NULL, true);
	return 0;
}
