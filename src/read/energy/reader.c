#include "read/energy/reader.h"

#include "read/energy/log.h"

static const struct tml_energy_form *find_form(struct tml_text head)
{
	static const struct tml_energy_form *const forms[] = {
		&tml_mcollection_form,
		&tml_perf_stat_form,
		&tml_windows_sensor_form,
	};
	for (size_t i = 0; i < TML_COUNT(forms); i++) {
		if (forms[i]->sniff(head))
			return forms[i];
	}
	return NULL;
}

static enum tml_match sniff(struct tml_text head)
{
	return find_form(head) ? TML_MATCH_SURE : TML_MATCH_NO;
}

static void drop_log(struct tml_energy_log *log)
{
	for (size_t i = 0; i < TML_ENERGY_DOMAINS; i++)
		tml_vec_deinit(&log->readings[i]);
}

/** Sensors write zeros for what they cannot measure. */
static bool was_measured(const struct tml_energy_log *log, enum tml_energy_domain domain)
{
	tml_vec_each(reading, &log->readings[domain]) {
		if (reading->amount)
			return true;
	}
	return false;
}

static bool meets_profile(const struct tml_energy_log *log)
{
	struct tml_bounds bounds = log->profile->bounds;
	for (size_t i = 0; i < TML_ENERGY_DOMAINS; i++) {
		tml_vec_each(reading, &log->readings[i]) {
			if (reading->range.begin_ns <= bounds.last_ns &&
			    reading->range.end_ns > bounds.first_ns)
				return true;
		}
	}
	return false;
}

/** Finds where the log's time 0 lies on the profile's clock. */
static struct tml_error *find_origin(const struct tml_energy_log *log, int64_t *ret_ns)
{
	if (!log->is_relative) {
		// A sensor notes the monotonic clock, to which a tracer adds the time of the boot.
		*ret_ns = meets_profile(log) ? 0 : log->profile->clock_offset_ns;
		return NULL;
	}
	if (log->profile->run_count > 1)
		return tml_error_new(
			TML_ERROR_USAGE,
			"%s: its times count from its own start, so it cannot be "
			"matched with one of %zu runs; export each run with its log to "
			"a report (--to oak), and merge those",
			log->content->path, log->profile->run_count);
	*ret_ns = log->profile->bounds.first_ns;
	tml_warn(&log->options->monitor,
		 "%s: its times count from its own start, which is taken to be the %s; "
		 "energy is misplaced by any delay between the two",
		 log->content->path,
		 log->profile->run_count ? "profile's first sample" : "trace's first event");
	return NULL;
}

static struct tml_error *add_domain(const struct tml_energy_log *log, enum tml_energy_domain domain,
				    int64_t origin_ns)
{
	const char *path = log->content->path;
	struct tml_measure measure = tml_slot_measure(
		domain == TML_ENERGY_CPU ? TML_SLOT_CPU_ENERGY : TML_SLOT_RAM_ENERGY);
	uint32_t id;
	TML_TRY(tml_profile_add_measure(log->profile, path, measure, &id));
	tml_vec_each(reading, &log->readings[domain]) {
		struct tml_range range;
		if (__builtin_add_overflow(reading->range.begin_ns, origin_ns, &range.begin_ns) ||
		    __builtin_add_overflow(reading->range.end_ns, origin_ns, &range.end_ns))
			return tml_error_new(TML_ERROR_FORMAT,
					     "%s: its times exceed the limit of 2^63 ns; check the "
					     "file for a spoilt number",
					     path);
		tml_profile_add_reading(log->profile, id,
					(struct tml_reading){ range, reading->amount });
	}
	return NULL;
}

static struct tml_error *read_log(const struct tml_content *content,
				  const struct tml_options *options, struct tml_profile *profile)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf head = { 0 };
	TML_TRY(tml_content_append(content, 0, TML_SNIFF_SIZE, &head));
	const struct tml_energy_form *form = find_form(tml_buf_text(&head));
	TML_AUTO(drop_log)
	struct tml_energy_log log = { .content = content, .options = options, .profile = profile };
	if (form)
		TML_TRY(form->read(&log));
	if (log.failed)
		return tml_error_nomem();
	if (!was_measured(&log, TML_ENERGY_CPU) && !was_measured(&log, TML_ENERGY_RAM))
		return tml_error_new(
			TML_ERROR_MISSING,
			"%s: no energy of the CPU or the RAM was measured in it; check "
			"that the sensor may read them, or leave out --energy",
			content->path);
	int64_t origin_ns = 0;
	TML_TRY(find_origin(&log, &origin_ns));
	for (enum tml_energy_domain domain = 0; domain < TML_ENERGY_DOMAINS; domain++) {
		if (was_measured(&log, domain))
			TML_TRY(add_domain(&log, domain, origin_ns));
	}
	return NULL;
}

const struct tml_profile_format tml_energy_log_format = {
	.name = "energy-log",
	.sniff = sniff,
	.read = read_log,
};
