/** Time off CPU. Each wait whose two ends are known becomes a sample of the stack that began it. */
#pragma once

#include "base/map.h"
#include "model/profile.h"

struct tml_recorded_wait;

/** Set the first group and zero the rest. Lack of memory is noted in the profile. */
struct tml_recorded_waits {
	struct tml_profile *profile;
	uint32_t measure;

	TML_VEC(struct tml_recorded_wait) latest; /**< One for each TID. */
	struct tml_map numbers;			  /**< By TID: 1 more than an index of that. */
	uint64_t open_holes, hole_count;
	uint64_t unknown_count; /**< The waits that are left out. */
};

/** Thread @p tid leaves its CPU. @p sample has all but its amount. */
void tml_recorded_waits_begin(struct tml_recorded_waits *self, uint32_t tid,
			      const struct tml_sample *sample);

/** Thread @p tid waits no more. @p end_ns is TML_NO_TIME if it is not known since when. */
void tml_recorded_waits_end(struct tml_recorded_waits *self, uint32_t tid, int64_t end_ns);

/** The same for all threads, as the recording ends. */
void tml_recorded_waits_end_all(struct tml_recorded_waits *self, int64_t end_ns);

/** Events go missing on some CPU, or cease to. Any thread may have run there meanwhile. */
void tml_recorded_waits_note_hole(struct tml_recorded_waits *self, bool opens);

void tml_recorded_waits_deinit(struct tml_recorded_waits *self);
