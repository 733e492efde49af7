/** Where a field lies in an event's attributes, as a file of a PMU's `format` folder says. */
#pragma once

#include <linux/perf_event.h>

#include "base/compiler.h"

struct tml_term_format {
	uint8_t word;	  /**< 0, 1 or 2: config, config1 or config2. */
	uint8_t width;	  /**< 0: the PMU has no such field. */
	uint8_t bits[64]; /**< Where each bit of a value goes, from the lowest. */
};

/** Reads a text such as "config:8-15,32-55". */
bool tml_term_format_parse(const char *text, struct tml_term_format *ret);

static inline uint64_t tml_term_format_most(const struct tml_term_format *format)
{
	return format->width < 64 ? ((uint64_t)1 << format->width) - 1 : UINT64_MAX;
}

uint64_t tml_term_format_get(const struct tml_term_format *format,
			     const struct perf_event_attr *attr);

/** ORs in @p value, which must fit. */
void tml_term_format_add(const struct tml_term_format *format, uint64_t value,
			 struct perf_event_attr *attr);

void tml_term_format_clear(const struct tml_term_format *format, struct perf_event_attr *attr);
