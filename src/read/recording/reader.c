// Goes through the events of each recording in time order, and makes a run of it.
#include "read/recording/reader.h"

#include "base/units.h"
#include "model/scan.h"
#include "read/recording/energy.h"
#include "read/recording/events.h"
#include "read/recording/measures.h"
#include "read/recording/unwind.h"
#include "read/recording/waits.h"
#include "symbols/lineage.h"

struct reader {
	const struct tml_recording *recording;
	const struct tml_options *options;
	struct tml_profile *profile;
	struct tml_symbols *symbols;
	struct tml_recorded_energy *energy;
	struct tml_lineage lineage;
	struct tml_recorded_events events;
	struct tml_recorded_measures measures;
	struct tml_recorded_unwinder unwinder;
	struct tml_recorded_waits waits;

	struct tml_buf name, module; // of the event at hand
	uint32_t preempted_frame;
	bool has_time, has_end;
	uint64_t throttle_count, hidden_count;
};

static void reader_deinit(struct reader *reader)
{
	tml_lineage_deinit(&reader->lineage);
	tml_recorded_events_deinit(&reader->events);
	tml_recorded_measures_deinit(&reader->measures);
	tml_recorded_unwinder_deinit(&reader->unwinder);
	tml_recorded_waits_deinit(&reader->waits);
	tml_buf_deinit(&reader->name);
	tml_buf_deinit(&reader->module);
}

static const char *property(const struct reader *reader, const char *key)
{
	return tml_recording_property(reader->recording, key);
}

static bool property_is(const struct reader *reader, const char *key, const char *value)
{
	const char *found = property(reader, key);
	return found && strcmp(found, value) == 0;
}

static uint64_t number(const struct reader *reader, enum tml_recorded_field field)
{
	return reader->events.fields[field]->u;
}

static uint32_t id(const struct reader *reader, enum tml_recorded_field field)
{
	return (uint32_t)number(reader, field);
}

static struct tml_text text(const struct reader *reader, enum tml_recorded_field field)
{
	return tml_value_text(reader->events.fields[field]);
}

/** Unknown unless @p hex is all pairs of hexadecimal digits. */
static struct tml_build_id build_id_of(struct tml_text hex)
{
	struct tml_build_id build = { .size = (uint8_t)TML_MIN(hex.size / 2, TML_BUILD_ID_SIZE) };
	for (size_t i = 0; i < (size_t)build.size * 2; i++) {
		unsigned digit = tml_digit_value(hex.data[i]);
		if (digit >= 16)
			return (struct tml_build_id){ 0 };
		build.bytes[i / 2] = (uint8_t)(build.bytes[i / 2] << 4 | digit);
	}
	return build;
}

/** Ends the string in @p buf, which lives until the next is put there. */
static const char *string_in(struct reader *reader, struct tml_buf *buf)
{
	const char *string = tml_buf_string(buf);
	reader->profile->stacks.failed |= buf->failed;
	buf->size = 0;
	return string;
}

static const char *name(struct reader *reader)
{
	struct tml_text bytes = text(reader, TML_FIELD_NAME);
	tml_buf_put(&reader->name, bytes.data, bytes.size);
	return string_in(reader, &reader->name);
}

/** What a mapping and a symbol both have. */
static struct tml_mapping area(struct reader *reader)
{
	return (struct tml_mapping){ number(reader, TML_FIELD_START),
				     number(reader, TML_FIELD_SIZE), .path = name(reader) };
}

static void on_mapping(struct reader *reader)
{
	struct tml_mapping mapping = area(reader);
	mapping.offset = number(reader, TML_FIELD_OFFSET);
	mapping.id = build_id_of(text(reader, TML_FIELD_BUILD_ID));
	tml_symbols_map(reader->symbols, id(reader, TML_FIELD_PID), &mapping);
}

static void on_kernel_symbol(struct reader *reader)
{
	struct tml_mapping mapping = area(reader);
	struct tml_text module = text(reader, TML_FIELD_MODULE);
	if (module.size)
		tml_buf_printf(&reader->module, "[%.*s]", (int)TML_MIN(module.size, INT32_MAX),
			       module.data);
	tml_symbols_map_kernel_function(reader->symbols, &mapping,
					module.size ? string_in(reader, &reader->module)
						    : TML_KERNEL_MODULE);
}

static void on_jit_symbol(struct reader *reader)
{
	struct tml_mapping mapping = area(reader);
	tml_symbols_add_jit_line(reader->symbols, id(reader, TML_FIELD_PID), &mapping);
}

static void on_name(struct reader *reader)
{
	tml_lineage_rename(&reader->lineage, id(reader, TML_FIELD_PID), id(reader, TML_FIELD_TID),
			   text(reader, TML_FIELD_NAME));
}

static void on_fork(struct reader *reader)
{
	uint32_t pid = id(reader, TML_FIELD_PID), parent = id(reader, TML_FIELD_PARENT_PID);
	on_name(reader);
	if (pid != parent)
		tml_symbols_fork(reader->symbols, pid, parent);
}

static void on_exec(struct reader *reader)
{
	on_name(reader);
	if (id(reader, TML_FIELD_OLD_TID) != id(reader, TML_FIELD_TID))
		tml_lineage_end(&reader->lineage, id(reader, TML_FIELD_OLD_TID));
	reader->profile->stacks.failed |=
		!tml_recorded_unwinder_exec(&reader->unwinder, id(reader, TML_FIELD_PID));
}

/** Fills in all of @p sample but its weight. */
static void place(struct reader *reader, const struct tml_event *event, struct tml_sample *sample)
{
	sample->time_ns = event->time_ns;
	sample->cpu = event->cpu;
	sample->thread = tml_lineage_thread(&reader->lineage, id(reader, TML_FIELD_PID),
					    id(reader, TML_FIELD_TID));
	reader->profile->stacks.failed |=
		!tml_recorded_unwind(&reader->unwinder, reader->events.fields, &sample->stack);
}

static void on_sample(struct reader *reader, const struct tml_event *event)
{
	struct tml_sample sample = TML_BLANK_SAMPLE;
	tml_recorded_measures_weigh(&reader->measures, number(reader, TML_FIELD_CPU_NS),
				    reader->events.fields + TML_FIELD_FIRST_COUNT, &sample);
	if (!sample.amount_count)
		return;
	reader->has_time |= sample.before_ns != 0;
	place(reader, event, &sample);
	tml_profile_add_sample(reader->profile, &sample);
}

/** It counts as the kernel's, so that attribution charges it as it does any other wait. */
static uint32_t add_preempted_frame(struct tml_stacks *stacks)
{
	struct tml_function function = { tml_stacks_add_name(stacks, tml_text_of("[preempted]")),
					 tml_stacks_add_name(stacks,
							     tml_text_of(TML_KERNEL_MODULE)),
					 .kind = TML_CODE_RUNTIME };
	return tml_stacks_add_frame(stacks, (struct tml_frame){ .function = tml_stacks_add_function(
									stacks, function) });
}

static void on_sched_out(struct reader *reader, const struct tml_event *event)
{
	struct tml_sample sample = TML_BLANK_SAMPLE;
	place(reader, event, &sample);
	if (number(reader, TML_FIELD_PREEMPTED))
		sample.stack = tml_stacks_push(&reader->profile->stacks, sample.stack,
					       reader->preempted_frame);
	tml_recorded_waits_begin(&reader->waits, id(reader, TML_FIELD_TID), &sample);
}

static struct tml_error *on_energy(struct reader *reader, int64_t end_ns)
{
	uint64_t duration_ns = number(reader, TML_FIELD_DURATION_NS);
	if (!duration_ns || duration_ns > tml_elapsed(TML_MIN_TIME, end_ns) ||
	    duration_ns > INT64_MAX)
		return tml_error_new(
			TML_ERROR_DAMAGED,
			"%s: the energy event at %s has an impossible duration; " TML_RECORDING_REMEDY,
			reader->recording->path, tml_time_label(end_ns).text);
	struct tml_range range = { end_ns - (int64_t)duration_ns, end_ns };
	reader->profile->stacks.failed |=
		!tml_recorded_energy_add(reader->energy, text(reader, TML_FIELD_NAME), range,
					 number(reader, TML_FIELD_ENERGY_UJ));
	return NULL;
}

/** The share of a gap event's time that was missed. */
static double missed_percent(const struct reader *reader)
{
	double missed = (double)number(reader, TML_FIELD_MISSED_NS);
	double whole = missed + (double)number(reader, TML_FIELD_DURATION_NS);
	return missed > 0 ? 100 * missed / whole : 0;
}

/** No caveat would do, since ratios rest on several measures. */
static void on_counter_gap(struct reader *reader)
{
	if (missed_percent(reader) > 0)
		tml_warn(
			&reader->options->monitor,
			"%s: %s was off the PMU for %.0f%% of the time, so its counts are too low; "
			"record fewer events at once",
			reader->recording->path, name(reader), missed_percent(reader));
}

static void on_sample_gap(const struct reader *reader)
{
	tml_warn(&reader->options->monitor,
		 "%s: no sample covers %.0f%% of the time that threads ran, so time and counts are "
		 "too low; 'tracemill report threads' has the exact times",
		 reader->recording->path, missed_percent(reader));
}

static struct tml_error *apply(struct reader *reader, const struct tml_event *event)
{
	if (event->class_id < 0) {
		if (event->cpu != TML_NO_CPU)
			tml_recorded_waits_note_hole(&reader->waits, tml_mark_opens(event));
		return NULL;
	}
	if (event->time_ns == TML_NO_TIME)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: its events have no timestamp; " TML_RECORDING_REMEDY,
				     reader->recording->path);
	switch (tml_recorded_events_take(&reader->events, event)) {
	case TML_RECORDED_SAMPLE:
		on_sample(reader, event);
		break;
	case TML_RECORDED_SCHED_IN:
		tml_recorded_waits_end(&reader->waits, id(reader, TML_FIELD_TID), event->time_ns);
		break;
	case TML_RECORDED_SCHED_RUNNING:
		tml_recorded_waits_end(&reader->waits, id(reader, TML_FIELD_TID), TML_NO_TIME);
		break;
	case TML_RECORDED_SCHED_OUT:
		on_sched_out(reader, event);
		break;
	case TML_RECORDED_FORK:
		on_fork(reader);
		break;
	case TML_RECORDED_EXEC:
		on_exec(reader);
		break;
	case TML_RECORDED_EXIT:
		tml_lineage_end(&reader->lineage, id(reader, TML_FIELD_TID));
		break;
	case TML_RECORDED_NAME:
		on_name(reader);
		break;
	case TML_RECORDED_MAPPING:
		on_mapping(reader);
		break;
	case TML_RECORDED_KERNEL_SYMBOL:
		on_kernel_symbol(reader);
		break;
	case TML_RECORDED_JIT_SYMBOL:
		on_jit_symbol(reader);
		break;
	case TML_RECORDED_ENERGY:
		return on_energy(reader, event->time_ns);
	case TML_RECORDED_COUNTER_GAP:
		on_counter_gap(reader);
		break;
	case TML_RECORDED_SAMPLE_GAP:
		on_sample_gap(reader);
		break;
	case TML_RECORDED_HIDDEN:
		reader->hidden_count++;
		break;
	case TML_RECORDED_THROTTLE:
		reader->throttle_count++;
		break;
	case TML_RECORDED_END:
		reader->has_end = true;
		tml_recorded_waits_end_all(&reader->waits, event->time_ns);
		break;
	case TML_RECORDED_OTHER:
		break;
	}
	return NULL;
}

static struct tml_error *read_events(struct reader *reader, struct tml_source *source)
{
	const struct tml_lanes_spec spec = { reader->events.selections, TML_ALL_TIME,
					     .recording = reader->recording };
	TML_AUTO(tml_scan_drop) struct tml_scan *scan = NULL;
	TML_TRY(tml_scan_open(source, &spec, "reading samples", &scan));
	for (struct tml_event_run run = { .count = 1 }; run.count;) {
		TML_TRY(tml_scan_next(scan, &run));
		for (size_t i = 0; i < run.count; i++) {
			struct tml_error *err = apply(reader, run.events[i]);
			if (tml_unlikely(err))
				TML_TRY(tml_profile_damage(reader->profile, reader->options, err));
		}
	}
	tml_recorded_waits_end_all(&reader->waits, TML_NO_TIME);
	tml_recorded_energy_end_run(reader->energy);
	return NULL;
}

static void warn_of_gaps(const struct reader *reader)
{
	const struct tml_monitor *monitor = &reader->options->monitor;
	const char *path = reader->recording->path;
	if (reader->waits.hole_count)
		tml_warn(monitor, "%s: some of its events are missing, so totals are too low",
			 path);
	if (reader->throttle_count)
		tml_warn(monitor,
			 "%s: the kernel paused sampling %s time%s, so totals are too low; record "
			 "at a lower --rate",
			 path, tml_count_label(reader->throttle_count).text,
			 tml_plural(reader->throttle_count));
	if (reader->hidden_count)
		tml_warn(
			monitor,
			"%s: the kernel hid %s program%s from the recorder, so totals are too low; "
			"'tracemill events --name process_hidden' says which",
			path, tml_count_label(reader->hidden_count).text,
			tml_plural(reader->hidden_count));
	if (!reader->has_end && !tml_recording_is_cut(reader->recording))
		tml_warn(monitor,
			 "%s: the recorder did not finish it, so it lacks its last moments; end "
			 "'tracemill record' with Ctrl-C or SIGTERM",
			 path);
	tml_missing_callers_warn(&reader->unwinder.missing, path, monitor);
}

/** Tells of what only those who ask for one measure need to know. */
static void add_caveats(const struct reader *reader)
{
	struct tml_profile *profile = reader->profile;
	uint32_t off_cpu = reader->measures.off_cpu;
	const char *path = reader->recording->path;
	uint64_t unknown = reader->waits.unknown_count;
	if (!reader->has_time)
		tml_profile_add_caveat(profile, reader->measures.time, path,
				       "it has no samples on a CPU; record for longer or at a "
				       "higher --rate, or try --measure " TML_OFF_CPU_NAME);
	if (property_is(reader, "kernel_sampled", "0"))
		tml_profile_add_caveat(
			profile, reader->measures.time, path,
			"only user mode was sampled, so the kernel's functions and their time are not shown");
	if (!property_is(reader, "wait_stacks", "1"))
		tml_profile_add_caveat(
			profile, off_cpu, path,
			"its waits have no stacks; use --by thread, or record without --no-off-cpu "
			"and with the right to sample the kernel");
	if (!property(reader, "command"))
		tml_profile_add_caveat(profile, off_cpu, path,
				       "waits that began before the recording are left out");
	if (unknown)
		tml_profile_add_caveat(
			profile, off_cpu, path,
			tml_arena_printf(&profile->arena, "%s wait%s of unknown length %s left out",
					 tml_count_label(unknown).text, tml_plural(unknown),
					 unknown == 1 ? "is" : "are"));
}

static void describe_system(struct reader *reader)
{
	const char *kernel_id = property(reader, "kernel_build_id");
	const struct tml_kernel_facts facts = {
		build_id_of(tml_text_of(kernel_id ? kernel_id : "")),
		.release = property(reader, "kernel_release"),
		.host = property(reader, "hostname"),
	};
	tml_symbols_set_kernel(reader->symbols, &facts);
	tml_symbols_expect_names(reader->symbols);
	reader->unwinder.machine = property(reader, "machine");
	reader->unwinder.has_copies = property_is(reader, "stacks", "dwarf");
}

static struct tml_error *read_run(struct tml_source *source, const struct tml_recording *recording,
				  struct tml_profile *profile, struct tml_recorded_energy *energy)
{
	TML_AUTO(tml_symbols_drop) struct tml_symbols *symbols = NULL;
	TML_TRY(tml_symbols_create(profile, &source->options, &symbols));
	TML_AUTO(reader_deinit)
	struct reader reader = {
		recording,
		&source->options,
		profile,
		symbols,
		energy,
		.lineage = { profile, .symbols = symbols },
		.events = { source, .recording = recording },
		.measures = { recording, .profile = profile },
		.unwinder.symbols = symbols,
		.waits.profile = profile,
		.preempted_frame = add_preempted_frame(&profile->stacks),
	};
	describe_system(&reader);
	TML_TRY(tml_recorded_measures_declare(&reader.measures));
	reader.waits.measure = reader.measures.off_cpu;
	reader.events.counter_count = reader.measures.counters.count;
	TML_TRY(tml_recorded_events_bind(&reader.events));
	TML_TRY(read_events(&reader, source));
	warn_of_gaps(&reader);
	add_caveats(&reader);
	TML_TRY(tml_symbols_finish(symbols, recording->path));
	return tml_profile_end_run(profile, recording->path);
}

static struct tml_error *read_runs(struct tml_source *source, struct tml_profile *profile)
{
	TML_AUTO(tml_recorded_energy_deinit) struct tml_recorded_energy energy = { 0 };
	for (size_t i = 0; i < source->recording_count; i++) {
		if (tml_recording_is_own(&source->recordings[i]))
			TML_TRY(read_run(source, &source->recordings[i], profile, &energy));
	}
	return tml_recorded_energy_finish(&energy, source, profile);
}

static struct tml_error *check(const struct tml_source *source)
{
	for (size_t i = 0; i < source->recording_count; i++)
		TML_TRY(tml_recording_check_version(&source->recordings[i]));
	return NULL;
}

void tml_recording_offer_samples(struct tml_source *source)
{
	static const struct tml_sample_ops ops = { check, .read = read_runs };
	for (size_t i = 0; i < source->recording_count; i++) {
		if (tml_recording_is_own(&source->recordings[i]))
			source->sample_ops = &ops;
	}
}
