// Stacks share their outer frames and not their inner ones, so reversed in full they could take the
// sum of their depths. Here all climb a level at a time, and stop once they are too narrow to show.
#include "export/stacks/flame.h"

/** A stack with some weight, on its way from its innermost frame to its outermost. */
struct climber {
	uint32_t origin, next; // in the upright outline
	uint32_t at;	       // in the inverted one
};

struct inversion {
	const struct tml_branch *upright;
	struct tml_outline outline;
	TML_VEC(struct climber) climbers;
	TML_VEC(__int128) widths; // by branch
	TML_VEC(__int128) widest; // of the branches so far
	__int128 too_narrow;	  // a further branch needs more than this to get a box
};

static void inversion_deinit(struct inversion *self)
{
	tml_outline_deinit(&self->outline);
	tml_vec_deinit(&self->climbers);
	tml_vec_deinit(&self->widths);
	tml_vec_deinit(&self->widest);
}

/** Moves @p climber to a new branch, for its next frame. */
static bool branch_out(struct inversion *self, struct climber *climber)
{
	const struct tml_branch branch = { .caller = climber->at,
					   .label = self->upright[climber->next].label };
	climber->at = (uint32_t)self->outline.branches.count;
	return tml_vec_push(&self->outline.branches, branch) &&
	       tml_vec_cover(&self->widths, climber->at);
}

/** Climbers that go the same way share a branch. */
static bool climb(struct inversion *self)
{
	TML_AUTO(tml_map_deinit) struct tml_map ways = { 0 };
	tml_vec_each(climber, &self->climbers) {
		const struct tml_branch *frame = &self->upright[climber->next];
		uint64_t key = (uint64_t)climber->at << 32 | frame->label;
		uint32_t known = (uint32_t)tml_map_get(&ways, key);
		if (known)
			climber->at = known;
		else if (!branch_out(self, climber) || !tml_map_set(&ways, key, climber->at))
			return false;
		self->widths.data[climber->at] +=
			tml_magnitude(self->upright[climber->origin].self);
		climber->next = frame->caller;
	}
	return true;
}

static int compare_widths(const void *a, const void *b)
{
	return TML_COMPARE(*(const __int128 *)b, *(const __int128 *)a);
}

/** Takes note of the branches from @p first on. */
static bool raise_bar(struct inversion *self, size_t first)
{
	for (size_t i = first; i < self->widths.count; i++) {
		if (!tml_vec_push(&self->widest, self->widths.data[i]))
			return false;
	}
	if (self->widest.count >= (size_t)2 * TML_FLAME_MAX_BOXES) {
		tml_vec_sort(&self->widest, compare_widths);
		self->widest.count = TML_FLAME_MAX_BOXES;
		self->too_narrow = self->widest.data[TML_FLAME_MAX_BOXES - 1];
	}
	return true;
}

/** Each stack ends in a branch of its own, so that weights of opposite signs do not cancel. */
static bool settle(struct inversion *self, bool is_last)
{
	size_t count = 0;
	tml_vec_each(climber, &self->climbers) {
		if (climber->next && !is_last &&
		    self->widths.data[climber->at] > self->too_narrow) {
			self->climbers.data[count++] = *climber;
			continue;
		}
		if (climber->next && !branch_out(self, climber))
			return false;
		struct tml_branch *end = &self->outline.branches.data[climber->at];
		end->self = self->upright[climber->origin].self;
		end->origin = climber->origin;
	}
	self->climbers.count = count;
	return true;
}

struct tml_error *tml_flame_invert(struct tml_outline *outline)
{
	TML_AUTO(inversion_deinit) struct inversion self = { .upright = outline->branches.data };
	bool is_whole = tml_vec_cover(&self.outline.branches, 0);
	for (uint32_t i = 1; is_whole && i < outline->branches.count; i++) {
		if (self.upright[i].self)
			is_whole = tml_vec_push(&self.climbers, (struct climber){ i, i, 0 });
	}
	for (unsigned depth = 1; is_whole && self.climbers.count; depth++) {
		size_t first = self.outline.branches.count;
		is_whole = climb(&self) && raise_bar(&self, first) &&
			   settle(&self, depth == TML_FLAME_MAX_DEPTH);
	}
	if (!is_whole)
		return tml_error_nomem();
	tml_outline_deinit(outline);
	*outline = self.outline;
	self.outline = (struct tml_outline){ 0 };
	return NULL;
}
