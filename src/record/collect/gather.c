#include "record/collect/gather.h"

#include "base/file.h"
#include "pmu/omissions.h"
#include "record/collect/series.h"
#include "record/refusal.h"

enum field {
	FIELD_RAW,
	FIELD_ENABLED,
	FIELD_RUNNING,
	FIELD_SCALED,
	FIELD_COUNT,
};

static const char *const field_keys[FIELD_COUNT] = { "raw", "enabled", "running", "scaled" };

/** Consumes @p err, and returns it with the counter's place in the file and in the machine. */
static struct tml_error *locate(const struct tml_gatherer *gatherer,
				const struct tml_roster_counter *counter, struct tml_error *err)
{
	if (!err)
		return NULL;
	return tml_error_prefix(err,
				"%s: line %zu: PMU %s of CPU %u: ", gatherer->part->plugin->path,
				counter->line, counter->instance->pmu->name, counter->cpu);
}

static struct tml_counter_spec spec_of(const struct tml_roster_counter *counter, int leader_fd)
{
	struct tml_counter_spec spec = {
		.name = counter->event,
		.attr = counter->instance->attr,
		.tid = -1,
		.cpu = (int)counter->cpu,
		.leader_fd = counter->group_size ? -1 : leader_fd,
	};
	spec.attr.disabled = counter->group_size != 0;
	spec.attr.read_format =
		TML_COUNTER_FORMAT | (counter->group_size > 1 ? PERF_FORMAT_GROUP : 0);
	tml_counter_fill_period(&spec.attr, counter->instance->period);
	return spec;
}

static struct tml_error *omit(struct tml_omissions *omissions, const struct tml_counter_spec *spec)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf why = { 0 };
	tml_refusal_describe(spec, &why);
	const char *cause = tml_buf_string(&why);
	TML_TRY(tml_buf_check(&why));
	return tml_omissions_add(omissions, spec->name, cause);
}

struct tml_error *tml_gatherer_open(struct tml_gatherer *gatherer)
{
	size_t count = gatherer->part->counters.count;
	gatherer->counts = calloc(count, sizeof(*gatherer->counts));
	gatherer->is_read = calloc(count, sizeof(*gatherer->is_read));
	if (!gatherer->counts || !gatherer->is_read || !tml_vec_reserve(&gatherer->fds, count))
		return tml_error_nomem();
	TML_AUTO(tml_omissions_deinit) struct tml_omissions omissions = { 0 };
	int leader_fd = -1;
	size_t omitted = 0;
	tml_vec_each(counter, &gatherer->part->counters) {
		struct tml_counter_spec spec = spec_of(counter, leader_fd);
		int fd = -1;
		struct tml_error *err = tml_counter_open(&spec, &fd);
		if (err && counter->is_optional && ++omitted < count)
			err = tml_unless_missing(err);
		TML_TRY(locate(gatherer, counter, err));
		if (spec.refusal)
			TML_TRY(omit(&omissions, &spec));
		gatherer->fds.data[gatherer->fds.count++] = fd;
		if (counter->group_size)
			leader_fd = fd;
	}
	tml_omissions_warn(&omissions, gatherer->monitor);
	return NULL;
}

struct tml_error *tml_gatherer_start(struct tml_gatherer *gatherer)
{
	const struct tml_roster_counter *counters = gatherer->part->counters.data;
	for (size_t i = 0; i < gatherer->fds.count; i += counters[i].group_size) {
		int fd = gatherer->fds.data[i];
		if (fd >= 0)
			TML_TRY(locate(gatherer, &counters[i],
				       tml_counter_enable(fd, counters[i].event)));
	}
	return NULL;
}

/** A group is read at one instant, so that the ratios of its members are true. */
static struct tml_error *read_group(struct tml_gatherer *gatherer, size_t first)
{
	const struct tml_roster_counter *leader = &gatherer->part->counters.data[first];
	int fd = gatherer->fds.data[first];
	struct tml_count *counts = &gatherer->counts[first];
	return locate(gatherer, leader,
		      leader->group_size > 1 ? tml_counter_read_group(fd, leader->event,
								      leader->group_size, counts)
					     : tml_counter_read(fd, leader->event, counts));
}

void tml_gatherer_read(struct tml_gatherer *gatherer)
{
	const struct tml_roster_counter *counters = gatherer->part->counters.data;
	for (size_t i = 0; i < gatherer->fds.count; i += counters[i].group_size) {
		if (gatherer->fds.data[i] < 0)
			continue;
		TML_AUTO(tml_error_drop) struct tml_error *err = read_group(gatherer, i);
		if (err)
			tml_warn(gatherer->monitor, "%s; its lines are left out while that lasts",
				 tml_error_message(err));
		for (size_t member = 0; member < counters[i].group_size; member++)
			gatherer->is_read[i + member] = !err;
	}
}

static bool is_open(const struct tml_gatherer *gatherer, const struct tml_roster_series *series)
{
	for (size_t i = 0; i < series->counter_count; i++) {
		if (gatherer->fds.data[series->first_counter + i] < 0)
			return false;
	}
	return true;
}

/** False if the series has no true value. */
static bool add_up(const struct tml_gatherer *gatherer, const struct tml_roster_series *series,
		   uint64_t *ret)
{
	struct tml_count sum = { 0 };
	bool fits = true;
	for (size_t i = series->first_counter; i < series->first_counter + series->counter_count;
	     i++) {
		if (!gatherer->is_read[i])
			return false;
		fits &= tml_count_add(&sum, gatherer->counts[i]);
	}
	unsigned __int128 scaled = tml_count_scaled(sum);
	if (!fits || scaled > UINT64_MAX) {
		tml_warn(gatherer->monitor,
			 "%s exceeds 64 bits, and is left out; restart to count from zero",
			 series->name.data);
		return false;
	}
	if (!gatherer->is_unsigned && (sum.raw | sum.enabled_ns | scaled) > INT64_MAX)
		tml_warn(
			gatherer->monitor,
			"%s has a field that stops at 2^63 - 1; restart to count from zero, or set "
			"influx_uint_support",
			series->name.data);
	ret[FIELD_RAW] = sum.raw;
	ret[FIELD_ENABLED] = sum.enabled_ns;
	ret[FIELD_RUNNING] = sum.running_ns;
	ret[FIELD_SCALED] = (uint64_t)scaled;
	return true;
}

/** Its line is as Telegraf's, with a `scaled` of 0 that could pass for a count. */
static void tell_of_idle(struct tml_gatherer *gatherer, const struct tml_roster_series *series)
{
	if (gatherer->told_of_idle)
		return;
	gatherer->told_of_idle = true;
	tml_warn(
		gatherer->monitor,
		"%s was not counted, as is any line with running=0; if that lasts, count fewer "
		"events, split the perf_group, or free a counter with 'sysctl kernel.nmi_watchdog=0'",
		series->name.data);
}

struct tml_error *tml_gatherer_write(struct tml_gatherer *gatherer, int64_t time_ns,
				     struct tml_output *out)
{
	enum field chosen[FIELD_COUNT];
	size_t count = 0;
	for (enum field field = 0; field < FIELD_COUNT; field++) {
		if (tml_series_passes(gatherer->part->plugin->fields, field_keys[field]))
			chosen[count++] = field;
	}
	if (!count)
		return NULL;
	tml_vec_each(series, &gatherer->part->series) {
		uint64_t values[FIELD_COUNT];
		if (!add_up(gatherer, series, values)) {
			gatherer->lost_lines += is_open(gatherer, series);
			continue;
		}
		if (!values[FIELD_RUNNING])
			tell_of_idle(gatherer, series);
		struct tml_line_field fields[FIELD_COUNT];
		for (size_t i = 0; i < count; i++)
			fields[i] =
				(struct tml_line_field){ field_keys[chosen[i]], values[chosen[i]] };
		tml_buf_put(&out->buf, series->name.data, series->name.size);
		tml_line_put_point(&out->buf, fields, count, gatherer->is_unsigned, time_ns);
		TML_TRY(tml_output_drain(out));
	}
	return tml_output_flush(out);
}

void tml_gatherer_deinit(struct tml_gatherer *gatherer)
{
	// Members go before their leader, or the kernel would start each as an event of its own.
	while (gatherer->fds.count)
		tml_close(&gatherer->fds.data[--gatherer->fds.count]);
	tml_vec_deinit(&gatherer->fds);
	free(gatherer->counts);
	free(gatherer->is_read);
}
