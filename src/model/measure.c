#include "model/measure.h"

#include <stdio.h>

enum tml_column_kind tml_measure_kind(const struct tml_measure *measure)
{
	if (strcmp(measure->unit, TML_UNIT_JOULES) == 0)
		return TML_COLUMN_ENERGY;
	if (measure->has_fractions || measure->total != measure->magnitude)
		return TML_COLUMN_REAL;
	return strcmp(measure->unit, TML_UNIT_NS) == 0 ? TML_COLUMN_DURATION : TML_COLUMN_COUNT;
}

struct tml_cell tml_measure_cell(const struct tml_measure *measure, __int128 amount)
{
	enum tml_column_kind kind = tml_measure_kind(measure);
	if (kind == TML_COLUMN_ENERGY || kind == TML_COLUMN_REAL)
		return tml_cell_as(kind,
				   tml_cell_real((double)((long double)amount / measure->scale)));
	amount /= measure->scale;
	return tml_cell_if(amount >= 0 && amount <= UINT64_MAX,
			   tml_cell_as(kind, tml_cell_uint((uint64_t)amount)));
}

struct tml_label tml_measure_label(const struct tml_measure *measure, __int128 amount)
{
	struct tml_cell cell = tml_measure_cell(measure, amount);
	if (cell.kind == TML_COLUMN_ENERGY)
		return tml_energy_label(cell.real);
	if (cell.kind == TML_COLUMN_DURATION)
		return tml_duration_label(cell.u);
	struct tml_label label =
		cell.kind == TML_COLUMN_REAL ? tml_real_label(cell.real) : tml_count_label(cell.u);
	size_t size = strlen(label.text);
	if (strcmp(measure->unit, TML_UNIT_COUNT) != 0)
		snprintf(label.text + size, sizeof(label.text) - size, " %s", measure->unit);
	return label;
}

static int compare_readings(const void *left, const void *right)
{
	const struct tml_reading *a = left, *b = right;
	return TML_COMPARE(a->range.begin_ns, b->range.begin_ns);
}

const struct tml_reading *tml_readings_sort(struct tml_reading *readings, size_t count)
{
	if (count)
		qsort(readings, count, sizeof(*readings), compare_readings);
	for (size_t i = 1; i < count; i++) {
		if (readings[i].range.begin_ns < readings[i - 1].range.end_ns)
			return &readings[i];
	}
	return NULL;
}
