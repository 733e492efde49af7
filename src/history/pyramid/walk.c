#include <math.h>

#include "history/pyramid/pyramid.h"
#include "history/reader.h"

enum {
	MAX_WAITING = 32 * TML_PYRAMID_FAN_OUT, // for more nodes than any file can hold
	SEARCH_STEP = 6,			// each round of a search looks at 2^6 cells
	GUIDE_BITS = 13,
};

struct node {
	struct tml_extent extent;
	int64_t start_ns, last_ns;
};

/** What a node has before its pieces. */
struct head {
	uint64_t offset, shift, count;
	struct node children[TML_PYRAMID_FAN_OUT];
};

struct tml_pyramid_guide {
	struct head heads[1 << GUIDE_BITS]; // by a hash of the offset; the newest stays
};

struct tml_pyramid_guide *tml_pyramid_guide_new(void)
{
	return calloc(1, sizeof(struct tml_pyramid_guide));
}

static struct head *place_of(struct tml_pyramid_guide *guide, uint64_t offset)
{
	return &guide->heads[offset * UINT64_C(0x9e3779b97f4a7c15) >> (64 - GUIDE_BITS)];
}

struct walk {
	const struct tml_pyramid *pyramid;
	struct tml_range range;
	unsigned shift;
	struct tml_piece_visitor visitor;
	size_t waiting_count;
	struct node waiting[MAX_WAITING]; // a stack, with the earliest on top
};

static bool cuts_cell(const struct node *node, uint64_t shift, int64_t edge_ns)
{
	return edge_ns > node->start_ns && edge_ns <= node->last_ns &&
	       (uint64_t)edge_ns % (UINT64_C(1) << shift);
}

static bool is_fine_enough(const struct walk *self, const struct node *node, uint64_t shift)
{
	return shift <= self->shift && !cuts_cell(node, shift, self->range.begin_ns) &&
	       !cuts_cell(node, shift, self->range.end_ns);
}

static bool get_child(const uint8_t **pos, const uint8_t *end, struct node *ret)
{
	uint64_t words[5];
	for (size_t i = 0; i < TML_COUNT(words); i++) {
		words[i] = tml_pvarint_get(pos);
		if (*pos > end)
			return false;
	}
	*ret = (struct node){ { words[2], words[3], words[4] },
			      (int64_t)words[0],
			      (int64_t)(words[0] + words[1]) };
	return true;
}

static bool visit_pieces(struct walk *self, const uint8_t *pos, const uint8_t *end)
{
	const struct tml_text bytes = { (const char *)pos, (size_t)(end - pos) };
	enum tml_pieces_outcome outcome =
		tml_pieces_visit(bytes, self->pyramid->kind, self->range, self->visitor);
	if (outcome == TML_PIECES_ENOUGH)
		self->waiting_count = 0;
	return outcome != TML_PIECES_MALFORMED;
}

static bool get_head(const uint8_t **pos, const uint8_t *end, uint64_t offset, struct head *ret)
{
	ret->offset = offset;
	ret->shift = tml_pvarint_get(pos);
	ret->count = tml_pvarint_get(pos);
	if (*pos > end || ret->count > TML_PYRAMID_FAN_OUT)
		return false;
	for (size_t i = 0; i < ret->count; i++) {
		if (!get_child(pos, end, &ret->children[i]) ||
		    ret->children[i].extent.offset >= offset)
			return false;
	}
	return true;
}

static bool needs_children(const struct walk *self, const struct node *node,
			   const struct head *head)
{
	// Even with a shift of 0, a parent merges what touches only one nanosecond.
	return head->count && !(self->shift && is_fine_enough(self, node, head->shift));
}

static struct tml_error *descend(struct walk *self, const struct head *head)
{
	if (self->waiting_count + head->count > MAX_WAITING)
		return tml_history_malformed(self->pyramid->history);
	for (size_t i = head->count; i--;) {
		const struct node *child = &head->children[i];
		if (child->start_ns < self->range.end_ns && child->last_ns >= self->range.begin_ns)
			self->waiting[self->waiting_count++] = *child;
	}
	return NULL;
}

/** Visits its pieces, or else sets its children waiting. */
static struct tml_error *enter(struct walk *self, const struct node *node, struct tml_buf *bytes)
{
	const struct tml_pyramid *pyramid = self->pyramid;
	uint64_t offset = node->extent.offset;
	struct head head, *known = pyramid->guide ? place_of(pyramid->guide, offset) : NULL;
	if (known && known->offset == offset && needs_children(self, node, known))
		return descend(self, known);
	TML_TRY(tml_history_read_part(pyramid->history, node->extent, bytes));
	const uint8_t *pos = (const uint8_t *)bytes->data, *end = pos + bytes->size;
	if (!get_head(&pos, end, offset, &head))
		return tml_history_malformed(pyramid->history);
	if (!needs_children(self, node, &head))
		return visit_pieces(self, pos, end) ? NULL
						    : tml_history_malformed(pyramid->history);
	if (known)
		*known = head;
	return descend(self, &head);
}

struct tml_error *tml_pyramid_walk(const struct tml_pyramid *pyramid, struct tml_range range,
				   unsigned shift, struct tml_piece_visitor visitor)
{
	struct walk self = { pyramid, range, shift, visitor,
			     .waiting_count = !!pyramid->root.size };
	self.waiting[0] = (struct node){ pyramid->root, 0, TML_PYRAMID_MAX_NS };
	TML_AUTO(tml_buf_deinit) struct tml_buf bytes = { 0 };
	while (self.waiting_count) {
		const struct node node = self.waiting[--self.waiting_count];
		TML_TRY(enter(&self, &node, &bytes));
	}
	return NULL;
}

static bool add_count(void *context, const struct tml_piece *piece)
{
	*(uint64_t *)context += piece->count;
	return true;
}

struct tml_error *tml_pyramid_count(const struct tml_pyramid *pyramid, struct tml_range range,
				    uint64_t *ret)
{
	*ret = 0;
	return tml_pyramid_walk(pyramid, range, TML_MAX_SHIFT,
				(struct tml_piece_visitor){ add_count, ret });
}

struct averaging {
	struct tml_range range;
	struct tml_mean *mean;
};

static bool add_mean(void *context, const struct tml_piece *piece)
{
	const struct averaging *self = context;
	tml_mean_add(self->mean, tml_piece_mean_in(piece, self->range));
	return true;
}

struct tml_error *tml_pyramid_mean(const struct tml_pyramid *pyramid, struct tml_range range,
				   struct tml_mean *ret)
{
	*ret = (struct tml_mean){ 0 };
	struct averaging averaging = { range, ret };
	return tml_pyramid_walk(pyramid, range, TML_MAX_SHIFT,
				(struct tml_piece_visitor){ add_mean, &averaging });
}

struct search {
	enum tml_piece_kind kind;
	struct tml_range range;
	uint64_t value;
	double best_merit;
	struct tml_piece *best;
};

/** Minus infinity if @p piece will not do. */
static double merit_of(const struct search *self, const struct tml_piece *piece)
{
	if (self->kind == TML_PIECE_RATE)
		return (double)tml_piece_mean_in(piece, self->range).ns;
	if (self->kind != TML_PIECE_STATE)
		return self->kind == TML_PIECE_LEVEL ? piece->max : (double)piece->count;
	uint64_t inside_ns = tml_range_overlap(self->range, piece->start_ns, piece->end_ns);
	for (size_t i = 0; i < piece->share_count; i++) {
		if (!self->value || piece->shares[i].value == self->value)
			return (double)TML_MIN(piece->shares[i].ns, inside_ns);
	}
	return -INFINITY;
}

static bool consider(void *context, const struct tml_piece *piece)
{
	struct search *self = context;
	double merit = merit_of(self, piece);
	if (merit > self->best_merit) {
		self->best_merit = merit;
		*self->best = *piece;
	}
	return true;
}

struct tml_error *tml_pyramid_find(const struct tml_pyramid *pyramid, struct tml_range range,
				   uint64_t value, struct tml_piece *ret)
{
	uint64_t ns = tml_elapsed(range.begin_ns, range.end_ns);
	for (unsigned shift = 64 - (unsigned)__builtin_clzll(ns | 1);;) {
		shift -= TML_MIN(shift, SEARCH_STEP);
		*ret = (struct tml_piece){ .start_ns = TML_NO_TIME };
		struct search search = { pyramid->kind, range, value, -INFINITY, ret };
		TML_TRY(tml_pyramid_walk(pyramid, range, shift,
					 (struct tml_piece_visitor){ consider, &search }));
		if (!ret->is_merged)
			return NULL;
		if (!shift)
			return tml_history_malformed(pyramid->history);
		range = (struct tml_range){ ret->start_ns, ret->end_ns };
	}
}
