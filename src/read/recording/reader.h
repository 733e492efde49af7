/** The samples among the events of `tracemill record`, whichever reader decodes those. */
#pragma once

#include "model/source.h"

/** Sets the `sample_ops` of @p source if any of its traces is such a recording. */
void tml_recording_offer_samples(struct tml_source *source);
