/**
 * A cut that was filtered by thread or by field has all the events that the state rests on, but for
 * system calls. To follow those that are left would put every other thread in user space.
 */
#pragma once

#include "kernel/needs.h"

/** The flags that @p source was cut with, if they left out some of its calls. Else NULL. */
const char *tml_call_filters(const struct tml_source *source);

/** The ops by which @p source gives right answers to a question that has @p need. */
uint32_t tml_sound_ops(const struct tml_source *source, enum tml_kernel_need need);
