#include "base/bytes.h"
#include "history/pyramid/pyramid.h"

enum {
	HEAD_ROOM = (2 + 5 * TML_PYRAMID_FAN_OUT) * TML_PVARINT_ROOM
};

/** The least shift at which @p piece and the next lie in one cell. */
static unsigned joint_shift(const struct tml_piece *piece)
{
	int64_t last_ns = TML_MAX(tml_piece_last(piece), tml_piece_last(piece + 1));
	return tml_bit_width((uint64_t)(piece->start_ns ^ last_ns));
}

/** Merges the pieces from the node's first on, and raises its shift, until they fit in it. */
static void coarsen(struct tml_pyramid_builder *self, struct tml_pyramid_orphan *node)
{
	struct tml_piece *pieces = self->pieces.data + node->first_piece;
	size_t count = self->pieces.count - node->first_piece;
	uint8_t joints[TML_PYRAMID_FAN_OUT * TML_PYRAMID_NODE_PIECES];
	uint16_t joint_counts[TML_MAX_SHIFT + 1] = { 0 };
	for (size_t i = 0; i + 1 < count; i++)
		joint_counts[joints[i] = (uint8_t)joint_shift(pieces + i)]++;
	unsigned shift = 0;
	for (size_t left = count; (left -= joint_counts[shift]) > TML_PYRAMID_NODE_PIECES;)
		shift++;
	node->shift = TML_MAX(node->shift, shift);

	size_t kept = 0;
	for (size_t first = 0, last = 0; first < count; first = ++last) {
		while (last + 1 < count && joints[last] <= node->shift)
			last++;
		if (last > first)
			tml_pieces_merge(self->kind, pieces + first, last + 1 - first);
		pieces[kept++] = pieces[first];
	}
	self->pieces.count = node->first_piece + kept;
}

static bool is_in_cell(const struct tml_piece *piece, unsigned shift, int64_t cell)
{
	return piece->start_ns >> shift == cell && tml_piece_last(piece) >> shift == cell;
}

/** Whether the middle one of three is too short ever to be wide, and joins its neighbours' cells.
 */
static bool is_bridge(const struct tml_piece *before, const struct tml_piece *piece, unsigned shift)
{
	int64_t cell = piece->start_ns >> shift;
	return tml_piece_last(piece) >> shift == cell + 1 &&
	       piece->end_ns - piece->start_ns <= INT64_C(1) << shift &&
	       is_in_cell(before, shift, cell) && is_in_cell(piece + 1, shift, cell + 1);
}

/** Shares out the states that cross the edge of a cell, which halves the pieces where it is busy.
 */
static void split_bridges(struct tml_pyramid_builder *self, const struct tml_pyramid_orphan *node)
{
	struct tml_piece *kept = self->pieces.data + node->first_piece;
	struct tml_piece *end = self->pieces.data + self->pieces.count;
	for (struct tml_piece *piece = kept + 1; piece < end; piece++) {
		if (piece + 1 < end && is_bridge(kept, piece, node->shift)) {
			uint64_t value = piece->shares[0].value;
			struct tml_piece left[] = { *kept, *piece }, right[] = { *piece, piece[1] };
			left[1].end_ns = right[0].start_ns =
				tml_piece_last(piece) >> node->shift << node->shift;
			tml_piece_set_state(&left[1], value);
			tml_piece_set_state(&right[0], value);
			tml_pieces_merge(self->kind, left, TML_COUNT(left));
			tml_pieces_merge(self->kind, right, TML_COUNT(right));
			*kept = left[0];
			*++piece = right[0];
		}
		*++kept = *piece;
	}
	self->pieces.count = (size_t)(kept + 1 - self->pieces.data);
}

static uint8_t *put_child(uint8_t *out, const struct tml_pyramid_orphan *child)
{
	out = tml_pvarint_put(out, (uint64_t)child->start_ns);
	out = tml_pvarint_put(out, tml_elapsed(child->start_ns, child->last_ns));
	out = tml_pvarint_put(out, child->extent.offset);
	out = tml_pvarint_put(out, child->extent.size);
	return tml_pvarint_put(out, child->extent.checksum);
}

/** Writes @p node, which then takes the place of the last @p child_count orphans. */
static struct tml_error *put_node(struct tml_pyramid_builder *self, struct tml_pyramid_orphan node,
				  size_t child_count)
{
	size_t room = HEAD_ROOM + (self->pieces.count - node.first_piece) * TML_PIECE_ROOM;
	uint8_t *start = (uint8_t *)tml_buf_reserve(&self->bytes, room);
	if (!start)
		return tml_error_nomem();
	uint8_t *out = tml_pvarint_put(tml_pvarint_put(start, node.shift), child_count);
	self->orphans.count -= child_count;
	for (size_t i = 0; i < child_count; i++)
		out = put_child(out, &self->orphans.data[self->orphans.count + i]);
	node.start_ns = self->pieces.data[node.first_piece].start_ns;
	int64_t from_ns = 0;
	for (size_t i = node.first_piece; i < self->pieces.count; i++) {
		const struct tml_piece *piece = &self->pieces.data[i];
		out = tml_piece_put(out, self->kind, piece, from_ns);
		from_ns = piece->end_ns;
		node.last_ns = TML_MAX(node.last_ns, tml_piece_last(piece));
	}
	const struct tml_text bytes = { (const char *)start, (size_t)(out - start) };
	TML_TRY(tml_history_put_part(self->writer, bytes, &node.extent));
	return tml_vec_push(&self->orphans, node) ? NULL : tml_error_nomem();
}

static struct tml_error *put_parent(struct tml_pyramid_builder *self, size_t child_count)
{
	const struct tml_pyramid_orphan *children =
		self->orphans.data + self->orphans.count - child_count;
	struct tml_pyramid_orphan node = { .first_piece = children->first_piece,
					   .height = children->height + 1 };
	for (size_t i = 0; i < child_count; i++)
		node.shift = TML_MAX(node.shift, children[i].shift);
	coarsen(self, &node);
	if (self->kind == TML_PIECE_STATE)
		split_bridges(self, &node);
	return put_node(self, node, child_count);
}

/** The orphans' heights never rise, so only the last can be enough for a parent. */
static bool has_full_brood(const struct tml_pyramid_builder *self)
{
	const struct tml_pyramid_orphan *end = self->orphans.data + self->orphans.count;
	return self->orphans.count >= TML_PYRAMID_FAN_OUT &&
	       end[-TML_PYRAMID_FAN_OUT].height == end[-1].height;
}

static struct tml_error *put_leaf(struct tml_pyramid_builder *self)
{
	struct tml_pyramid_orphan leaf = { .first_piece = self->pieces.count - self->open_count };
	self->open_count = 0;
	TML_TRY(put_node(self, leaf, 0));
	while (has_full_brood(self))
		TML_TRY(put_parent(self, TML_PYRAMID_FAN_OUT));
	return NULL;
}

struct tml_error *tml_pyramid_add(struct tml_pyramid_builder *self, const struct tml_piece *piece)
{
	if (!tml_vec_push(&self->pieces, *piece))
		return tml_error_nomem();
	return ++self->open_count == TML_PYRAMID_NODE_PIECES ? put_leaf(self) : NULL;
}

struct tml_error *tml_pyramid_finish(struct tml_pyramid_builder *self, struct tml_extent *ret_root)
{
	if (self->open_count)
		TML_TRY(put_leaf(self));
	while (self->orphans.count > 1)
		TML_TRY(put_parent(self, TML_MIN(self->orphans.count, TML_PYRAMID_FAN_OUT)));
	*ret_root = self->orphans.count ? self->orphans.data->extent : (struct tml_extent){ 0 };
	self->orphans.count = self->pieces.count = 0;
	return NULL;
}

void tml_pyramid_builder_deinit(struct tml_pyramid_builder *self)
{
	tml_vec_deinit(&self->orphans);
	tml_vec_deinit(&self->pieces);
	tml_buf_deinit(&self->bytes);
}
