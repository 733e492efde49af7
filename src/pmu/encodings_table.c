#include <inttypes.h>

#include "base/buf.h"
#include "model/request.h"
#include "pmu/resolve.h"
#include "pmu/tables.h"

enum {
	EVENT,
	PMU,
	TYPE,
	CONFIG,
	CONFIG1,
	CONFIG2,
	FLAGS,
	CPUS,
	GROUP,
	SCALE,
	UNIT,
	WIDTH,
};

static const struct tml_column columns[WIDTH] = {
	{ "event", TML_COLUMN_TEXT, TML_COLUMN_KEY, "as it was written" },
	{ "pmu", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the PMU, or one of its boxes" },
	{ "type", TML_COLUMN_ID, 0, "of struct perf_event_attr" },
	{ "config", TML_COLUMN_TEXT, TML_COLUMN_HEX, "likewise, in hex" },
	{ "config1", TML_COLUMN_TEXT, TML_COLUMN_HEX, "likewise" },
	{ "config2", TML_COLUMN_TEXT, TML_COLUMN_HEX, "likewise" },
	{ "flags", TML_COLUMN_TEXT, 0, "its other members that are set" },
	{ "cpus", TML_COLUMN_TEXT, 0, "where it is opened, unless any CPU will do" },
	{ "group", TML_COLUMN_ID, TML_COLUMN_DETAIL, "the number of its braces, from 1" },
	{ "scale", TML_COLUMN_REAL, TML_COLUMN_DETAIL, "a count times this is in the unit" },
	{ "unit", TML_COLUMN_TEXT, TML_COLUMN_DETAIL, "such as Joules" },
};

struct encodings {
	struct tml_cursor cursor;
	const struct tml_pmu_events *events;
	size_t next;
	struct tml_buf text; /**< Of one cell. */
};

/** Not by printf, which would take most of the time of `--all`. */
static struct tml_cell hex_cell(struct tml_rows *rows, uint64_t value)
{
	char room[sizeof("0x") + 2 * sizeof(value)], *end = room + sizeof(room), *start = end;
	do
		*--start = "0123456789abcdef"[value % 16];
	while (value /= 16);
	*--start = 'x';
	*--start = '0';
	return tml_rows_copy(rows, (struct tml_text){ start, (size_t)(end - start) });
}

static void put_flags(struct tml_buf *buf, const struct perf_event_attr *attr)
{
	const struct {
		const char *name;
		bool is_set;
	} flags[] = {
		{ "exclude_guest", attr->exclude_guest },   { "exclude_host", attr->exclude_host },
		{ "exclude_hv", attr->exclude_hv },	    { "exclude_idle", attr->exclude_idle },
		{ "exclude_kernel", attr->exclude_kernel }, { "exclude_user", attr->exclude_user },
		{ "exclusive", attr->exclusive },	    { "pinned", attr->pinned },
	};
	for (size_t i = 0; i < TML_COUNT(flags); i++) {
		if (flags[i].is_set)
			tml_buf_printf(buf, "%s,", flags[i].name);
	}
	if (attr->precise_ip)
		tml_buf_printf(buf, "precise_ip=%d,", (int)attr->precise_ip);
	if (attr->sample_period)
		tml_buf_printf(buf, "sample_%s=%" PRIu64 ",", attr->freq ? "freq" : "period",
			       (uint64_t)attr->sample_period);
}

static void put_cpus(struct tml_buf *buf, struct tml_cpus cpus)
{
	for (size_t first = 0, last = 0; first < cpus.count; first = ++last) {
		while (last + 1 < cpus.count && cpus.ids[last + 1] == cpus.ids[last] + 1)
			last++;
		tml_buf_put_uint(buf, cpus.ids[first]);
		if (last > first)
			tml_buf_printf(buf, "-%" PRIu32, cpus.ids[last]);
		tml_buf_putc(buf, ',');
	}
}

/** Empties @p list, in which a comma follows each item. */
static struct tml_cell list_cell(struct tml_rows *rows, struct tml_buf *list)
{
	size_t size = list->size;
	list->size = 0;
	return size ? tml_rows_copy(rows, (struct tml_text){ list->data, size - 1 })
		    : TML_NULL_CELL;
}

static void add_row(struct encodings *self, const struct tml_pmu_event *event,
		    const struct tml_pmu_instance *instance, struct tml_rows *rows)
{
	struct tml_cell row[WIDTH] = {
		[EVENT] = tml_cell_string(event->text),
		[PMU] = tml_cell_string(instance->pmu->name),
		[TYPE] = tml_cell_int(instance->attr.type),
		[GROUP] = tml_cell_if(event->group, tml_cell_int(event->group)),
		[SCALE] = tml_cell_real(instance->scale),
		[UNIT] = tml_cell_if(*instance->unit, tml_cell_string(instance->unit)),
	};
	row[CONFIG] = hex_cell(rows, instance->attr.config);
	row[CONFIG1] = hex_cell(rows, instance->attr.config1);
	row[CONFIG2] = hex_cell(rows, instance->attr.config2);
	put_flags(&self->text, &instance->attr);
	row[FLAGS] = list_cell(rows, &self->text);
	put_cpus(&self->text, instance->pmu->cpus);
	row[CPUS] = list_cell(rows, &self->text);
	tml_rows_add(rows, row);
}

static struct tml_error *fill(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct encodings *self = (struct encodings *)cursor;
	cursor->done = self->next == self->events->list.count;
	if (cursor->done)
		return NULL;
	const struct tml_pmu_event *event = &self->events->list.data[self->next++];
	for (size_t i = 0; i < event->instance_count; i++)
		add_row(self, event, &event->instances[i], rows);
	rows->failed |= self->text.failed;
	return NULL;
}

static void destroy(struct tml_cursor *cursor)
{
	tml_buf_deinit(&((struct encodings *)cursor)->text);
	free(cursor);
}

static struct tml_error *open_encodings(struct tml_source *source,
					const struct tml_request *request, struct tml_cursor **ret)
{
	(void)source;
	struct encodings *self = malloc(sizeof(*self));
	if (!self)
		return tml_error_nomem();
	*self = (struct encodings){
		.cursor = { .columns = columns,
			    .column_count = WIDTH,
			    .fill = fill,
			    .destroy = destroy },
		.events = request->subject,
	};
	*ret = &self->cursor;
	return NULL;
}

const struct tml_table tml_pmu_encodings_table = {
	.name = "pmu resolve",
	.columns = columns,
	.column_count = WIDTH,
	.flags = TML_TABLE_LISTING,
	.open = open_encodings,
};
